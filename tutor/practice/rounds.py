"""Starting a round, and what a member sees of their practice."""

import random
from collections.abc import Callable
from dataclasses import dataclass
from datetime import datetime
from functools import reduce
from operator import or_

from django.db import transaction
from django.db.models import Count, Min, Q, QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from billing.limits import require_active
from retrieval.index.api import Filters
from retrieval.models import Document
from tenants.problems import Conflict
from tutor.courses.access import Seat
from tutor.courses.courses import require_open
from tutor.courses.searching import search_in_turn
from tutor.llm.routes import routes
from tutor.practice import items, mastery
from tutor.practice.access import cards_of, items_for, rounds_of, sources_of, steps_of
from tutor.practice.mastery import Mastery
from tutor.practice.models import UNFINISHED, Card, Item, ItemKind, Mode, Round, State, Step
from tutor.practice.scheduling import due_by
from tutor.teaching.plans import SYLLABUS, plan_of
from tutor.teaching.statements import Statement

LENGTHS = {Mode.QUIZ: 5, Mode.FLASHCARDS: 10, Mode.REVIEW: 20}
LONGEST_ROUND = 30
TOPIC_PASSAGES = 8
TOPIC_DOCUMENTS = 3


class NothingToPractise(Conflict):
    code = "nothing_to_practise"


@dataclass(frozen=True)
class Subject:
    """The part of the course that a round is about."""

    documents: list[Document]  # New questions are written from the first.
    items: Q
    holds: Callable[[Statement], bool] = bool


def require_practising(seat: Seat) -> None:
    require_open(seat.course)
    require_active()
    plan_of(seat.audience()).require_unpaused()


def start_round(
    seat: Seat, mode: Mode, *, document: Document | None = None, topic: str = "", length: int | None = None
) -> Round:
    """Call outside any transaction, since a model may be asked for more questions."""
    require_practising(seat)
    length, notice = length or LENGTHS[mode], ""
    if mode == Mode.REVIEW:
        chosen = [card.item for card in due_cards(seat).order_by("due_at").select_related("item")[:length]]
        if not chosen:
            raise NothingToPractise(_("Nothing is due for review. Take a quiz, and what you miss will come back here."))
    else:
        chosen, notice = choose(seat, mode, subject_of(seat, document, topic), length)
    with transaction.atomic():
        round_ = Round.objects.create(course=seat.course, member=seat.member, mode=mode, notice=notice)
        Step.objects.bulk_create(Step(round=round_, position=at, item=item) for at, item in enumerate(chosen, 1))
    return round_


def due_cards(seat: Seat) -> QuerySet[Card]:
    return cards_of(seat).filter(due_at__lte=due_by())


def subject_of(seat: Seat, document: Document | None, topic: str) -> Subject:
    if document and not topic:
        return Subject([document], Q(document=document))
    if document and Item.objects.filter(document=document, chapter=topic).exists():
        return Subject([document], Q(document=document, chapter=topic), lambda statement: statement.chapter == topic)
    if not topic:
        some = list(sources_of(seat).exclude(SYLLABUS).order_by("?")[:TOPIC_DOCUMENTS])
        return Subject(some, Q())
    among = (document.id,) if document else tuple(sources_of(seat).values_list("id", flat=True))
    ranking = search_in_turn(seat.audience(), topic, top_k=TOPIC_PASSAGES, filters=Filters(documents=among))
    best = list(dict.fromkeys(hit.document_id for hit in ranking.hits))[:TOPIC_DOCUMENTS]
    documents = sorted(sources_of(seat).filter(id__in=best), key=lambda found: best.index(found.id))
    if not ranking.relevant or not documents:
        raise NothingToPractise(_("The course has nothing on that topic. Try other words, or choose a document."))
    spans = [(hit.start, hit.end) for hit in ranking.hits if hit.document_id == documents[0].id]
    found = (Q(document_id=hit.document_id, start__lt=hit.end, end__gt=hit.start) for hit in ranking.hits)
    named = Q(document__in=documents) & (Q(quote__icontains=topic) | Q(heading__icontains=topic))
    return Subject(documents, reduce(or_, found, named), lambda each: any(a <= each.start < b for a, b in spans))


def choose(seat: Seat, mode: Mode, subject: Subject, length: int) -> tuple[list[Item], str]:
    """New and due items first. The class shares the bank, so a model is paid only when a member has run through it."""
    for document in subject.documents:
        items.add_cloze(seat, document)
    offered, notice = suited(items_for(seat).filter(subject.items), mode), ""
    unseen = offered.exclude(kind=ItemKind.CLOZE).exclude(cards__member=seat.member)
    if routes() and subject.documents and unseen.count() < (length + 1) // 2:
        notice = items.add_written(seat, subject.documents[0], mode, subject.holds)
    due_at = dict(Card.objects.filter(member=seat.member, item__in=offered).values_list("item_id", "due_at"))
    candidates, now = list(offered), timezone.now()
    random.shuffle(candidates)
    candidates.sort(key=lambda item: (due_at.get(item.id, now), item.kind == ItemKind.CLOZE))
    # One question on a sentence gives away another on the same one.
    chosen: dict[tuple[object, int], Item] = {}
    for item in candidates:
        chosen.setdefault((item.document_id, item.end), item)
    if not chosen:
        lacking = _("No definitions or key terms were found there to make questions from. Choose something else.")
        raise NothingToPractise(notice or lacking)
    return list(chosen.values())[:length], notice


def suited(offered: QuerySet[Item], mode: Mode) -> QuerySet[Item]:
    if mode == Mode.FLASHCARDS:
        return offered.exclude(kind=ItemKind.CHOICE)
    return offered if routes() else offered.exclude(kind=ItemKind.OPEN)


@dataclass(frozen=True)
class Progress:
    """A round as the database has it."""

    round: Round
    steps: list[Step]

    def at(self, position: int) -> Step | None:
        return next((step for step in self.steps if step.position == position), None)

    @property
    def next(self) -> Step | None:
        return next((step for step in self.steps if not step.is_finished), None)

    @property
    def finished(self) -> int:
        return sum(step.is_finished for step in self.steps)

    @property
    def right(self) -> int:
        return sum(step.state in (State.RIGHT, State.RECALLED) for step in self.steps)


def progress_of(seat: Seat, round_: Round) -> Progress:
    plan_of(seat.audience()).require_unpaused()
    return Progress(round_, steps_of(seat, round_))


@dataclass(frozen=True)
class Overview:
    due: int
    next_due_at: datetime | None
    topics: list[Mastery]
    remembered: list[Mastery]
    unfinished_round: Round | None


def overview_of(seat: Seat) -> Overview:
    cards = cards_of(seat).aggregate(due=Count("id", Q(due_at__lte=due_by())), next_due_at=Min("due_at"))
    topics, latest = mastery.mastery_of(seat), rounds_of(seat).order_by("-created_at").first()
    is_open = latest and latest.steps.filter(state__in=UNFINISHED, item__in=items_for(seat)).exists()
    return Overview(cards["due"], cards["next_due_at"], topics, mastery.weakest(topics), latest if is_open else None)
