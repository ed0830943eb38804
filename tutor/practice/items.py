"""The course's bank of items: filling it, editing it, and keeping it true to the documents."""

import random
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from itertools import accumulate, pairwise

import regex
from django.db import transaction
from django.db.models import F, QuerySet
from django.utils.translation import gettext as _

from accounts import audit
from billing.limits import require_active
from billing.quotas import QuotaExceeded
from retrieval.models import Document, DocumentVersion
from tenants.problems import Problem
from tutor.chat.privacy import is_masked
from tutor.courses.access import Seat
from tutor.courses.courses import require_open
from tutor.llm.calls import Payer
from tutor.llm.masking import mask
from tutor.llm.messages import ModelFailure
from tutor.llm.routes import routes
from tutor.practice.cloze import cloze_drafts
from tutor.practice.drafts import Draft, fault_in
from tutor.practice.models import BLANK, ClozeMade, Item, ItemKind, ItemStatus, Mode, digest
from tutor.practice.writing import written_drafts
from tutor.teaching.statements import Statement, statements_in
from tutor.teaching.wording import gist

SENT_CHARACTERS = 7000
SHORTEST_SENTENCE, LONGEST_SENTENCE = 30, 800
FEWEST_SENTENCES = 2
WANTED = {
    Mode.QUIZ: "up to six multiple-choice questions and two short-answer questions",
    Mode.FLASHCARDS: "up to eight short-answer questions",
}


class FaultyItem(Problem):
    code = "faulty_item"


def fingerprint(kind: str, quote: str) -> str:
    """A sentence has one cloze card at most, and one written question."""
    return digest(kind == ItemKind.CLOZE, " ".join(quote.split()))


def store(seat: Seat, version: DocumentVersion, drafts: Iterable[Draft]) -> None:
    def item(draft: Draft) -> Item:
        source = draft.statement
        quote = version.text[source.start : source.end]
        return Item(
            course=seat.course,
            document_id=version.document_id,
            version_id=version.id,
            quote=quote,
            fingerprint=fingerprint(draft.kind, quote),
            **{name: getattr(draft, name) for name in ("kind", "prompt", "answer", "wrong_options", "also_right")},
            **{name: getattr(source, name) for name in ("start", "end", "page", "heading", "chapter")},
        )

    Item.objects.bulk_create([item(draft) for draft in drafts if not draft.fault], ignore_conflicts=True)
    if not Document.objects.filter(id=version.document_id, version=version).exists():  # Replaced meanwhile.
        follow_source(version.document)


def add_cloze(seat: Seat, document: Document) -> None:
    """Once for each version, when somebody first wants to practise it."""
    if not ClozeMade.objects.filter(version__in=document.version_row()).exists() and (version := document.version):
        with transaction.atomic():
            store(seat, version, cloze_drafts(list(statements_in(version.extraction()))))
            ClozeMade.objects.bulk_create([ClozeMade(version=version)], ignore_conflicts=True)


def add_written(seat: Seat, document: Document, mode: Mode, fits: Callable[[Statement], bool] = bool) -> str:
    """Has a model write about sentences that have no question yet. Returns why it could not, or else nothing."""
    if not routes() or not (version := document.version):
        return ""
    written = Item.objects.filter(document=document).exclude(kind=ItemKind.CLOZE)
    taken = set(written.values_list("fingerprint", flat=True))
    free = [
        statement
        for statement in statements_in(version.extraction())
        if fits(statement) and SHORTEST_SENTENCE <= len(statement.text) <= LONGEST_SENTENCE
        if fingerprint(ItemKind.CHOICE, statement.text) not in taken
    ]
    if len(free) < FEWEST_SENTENCES:
        return ""
    asked_before = list(written.filter(version_id=version.id).values_list("prompt", flat=True))
    payer, as_sent = Payer("practice", seat.member, seat.course.id), mask if is_masked(document) else str
    try:
        store(seat, version, written_drafts(some_stretch(free), WANTED[mode], asked_before, payer, as_sent))
    except (ModelFailure, QuotaExceeded) as failure:
        cause = str(failure) if isinstance(failure, QuotaExceeded) else _("The language model failed.")
        return _("No new questions could be written.") + f" {cause}"
    return ""


def some_stretch(statements: list[Statement]) -> list[Statement]:
    """From anywhere in a long document, so that its questions come to cover all of it."""
    ends = list(accumulate(len(statement.text) for statement in statements))
    start = random.randint(0, max(0, ends[-1] - SENT_CHARACTERS))
    return [each for each, end in zip(statements, ends, strict=True) if start < end <= start + SENT_CHARACTERS]


@dataclass(frozen=True)
class Made:
    added: int
    notice: str


def prepare(seat: Seat, document: Document) -> Made:
    """Makes items ahead of time, so that an instructor can read them before any learner does."""
    seat.require_instructor()
    require_open(seat.course)
    require_active()
    before = bank(seat, document).count()
    add_cloze(seat, document)
    notice = add_written(seat, document, Mode.QUIZ)
    return Made(bank(seat, document).count() - before, notice)


def bank(seat: Seat, document: Document | None = None, status: str = "") -> QuerySet[Item]:
    """For staff."""
    items = seat.course.practice_items.select_related("document")
    items, current = items.filter(document=document) if document else items, F("document__version_id")
    if status == ItemStatus.WITHDRAWN:
        return items.exclude(version_id=current)
    return items.filter(version_id=current, is_retired=status == ItemStatus.RETIRED) if status else items


@transaction.atomic
def edit_item(
    seat: Seat,
    item: Item,
    *,
    prompt: str | None = None,
    answer: str | None = None,
    wrong_options: list[str] | None = None,
    is_retired: bool | None = None,
) -> Item:
    """What is left out stays as it is. Answers that were graded against another key no longer count."""
    seat.require_instructor()
    require_active()
    if answer is not None and gist(answer) != gist(item.answer):
        item.also_right = []
        item.cards.update(known=None)
    changes = {
        "prompt": prompt and regex.sub("_{3,}", BLANK, prompt),
        "answer": answer,
        "wrong_options": wrong_options,
        "is_retired": is_retired,
    }
    changes = {name: value for name, value in changes.items() if value is not None}
    for name, value in changes.items():
        setattr(item, name, value)
    if fault := fault_in(item.kind, item.prompt, item.answer, item.wrong_options, item.also_right):
        raise FaultyItem(fault)
    item.save(update_fields=[*changes, "also_right"])
    audit.record("practice.item_changed", by=seat.member, target=item, course=str(seat.course.id), fields=[*changes])
    return item


def follow_source(document: Document) -> None:
    """An item moves to the new version if that still has its sentence, whole. The others are left behind: withdrawn."""
    behind = list(Item.objects.filter(document=document))
    current = Document.objects.filter(id=document.id).values("version_id")
    if not behind or not (version := DocumentVersion.objects.filter(id__in=current).first()):
        return
    statements = list(statements_in(version.extraction()))
    pairs = (one.joined(two) for one, two in pairwise(statements) if not two.opens_block)
    places = {" ".join(statement.text.split()): statement for statement in (*statements, *pairs)}
    moved, fields = [], ["start", "end", "page", "heading", "chapter"]
    for item in behind:
        if place := places.get(" ".join(item.quote.split())):
            item.version_id, item.quote = version.id, version.text[place.start : place.end]
            for name in fields:
                setattr(item, name, getattr(place, name))
            moved.append(item)
    Item.objects.bulk_update(moved, ["version_id", "quote", *fields], batch_size=200)
