"""What a course's staff do with a gap. Assistants may do all of it."""

import re
from contextlib import suppress
from dataclasses import replace
from uuid import UUID

from django.db import transaction
from django.http import Http404
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _

from accounts import audit
from retrieval.models import IngestJob
from tenants.problems import Conflict
from tutor.courses.access import Seat
from tutor.courses.documents import write_note
from tutor.courses.models import CourseRole
from tutor.evaluation.golden import GoldenSetFull, add_golden_question, change_golden_question, golden_question_asking
from tutor.evaluation.labels import LONGEST_TEXT
from tutor.evaluation.models import Kind, Origin
from tutor.insights import inbox
from tutor.insights.grouping import pool_centres
from tutor.insights.models import Ask, Gap, GapStatus
from tutor.insights.turns import take_turn

LONGEST_ANSWER = LONGEST_TEXT
MARKUP = re.compile(r"([\\`*_\[\]<>&#$~|])")
NOTE = re.compile(r"(?:# (?P<question>[^\n]*)\n\n)?(?P<text>.*)", re.DOTALL)


def answer_gap(seat: Seat, gap: Gap, text: str, question: str = "") -> IngestJob:
    """Publish `text` to the course, under `question`. No learner's words are published unless they come in these.

    Answering again replaces the answer. The learners who asked are told once it has been read in.
    """
    inbox.bring_up_to_date(seat)
    question = " ".join(question.split())
    heading = "# " + MARKUP.sub(r"\\\1", question) + "\n\n" if question else ""
    with transaction.atomic():
        gap = held(gap)
        is_new = not gap.document_id
        doc_id = gap.document.doc_id if gap.document else f"gap-{gap.id}"
        # This one note is all that an assistant may add to the documents.
        writer, source = replace(seat, role=CourseRole.INSTRUCTOR), _("Answer from your instructor")
        job = write_note(writer, source, heading + text, doc_id=doc_id, title=question or source)
        Gap.objects.filter(id=gap.id).update(
            status=GapStatus.ANSWERED, document=job.version.document, embedder="", centre=b"", weight=0
        )
        if is_new and (entry := inbox.entries([gap.id])):
            join_golden_set(seat, question or entry[0].question, doc_id, text)
        elif not is_new:
            seat.course.golden_questions.filter(origin=Origin.GAP, evidence__contains=[{"doc": doc_id}]).update(
                answer=text
            )
        audit.record("gap.answered", by=seat.member, target=gap, course=str(seat.course.id))
    return job


def join_golden_set(seat: Seat, question: str, doc_id: str, text: str) -> None:
    """Evidence that the set already has stays. Learners ask for keys in the very words of a leak check."""
    label = {"kind": Kind.ANSWERABLE, "evidence": [{"doc": doc_id}], "answer": text}
    if not (known := golden_question_asking(seat.course.id, question)):
        with suppress(GoldenSetFull):  # The learners' answer matters more than its test.
            add_golden_question(seat, question, origin=Origin.GAP, **label)
    elif not known.evidence or (known.origin, known.kind) == (Origin.GAP, Kind.ANSWERABLE):
        change_golden_question(seat, known, **label)
        seat.course.golden_questions.filter(id=known.id).update(origin=Origin.GAP)


def answer_of(gap: Gap) -> dict[str, str] | None:
    """`question` and `text` as they were last written, here or among the documents."""
    document = gap.document
    if not document or not document.job or not document.material.is_note or not document.job.version.file:
        return None
    with document.job.version.file.open("rb") as file:
        parts = NOTE.fullmatch(file.read().decode())
    return parts and {"question": re.sub(r"\\(.)", r"\1", parts["question"] or ""), "text": parts["text"]}


@transaction.atomic
def set_dismissed(seat: Seat, gap: Gap, *, dismissed: bool) -> None:
    unanswered(gap)
    Gap.objects.filter(id=gap.id).update(status=GapStatus.DISMISSED if dismissed else GapStatus.OPEN)
    audit.record("gap.dismissed" if dismissed else "gap.reopened", by=seat.member, target=gap)


@transaction.atomic
def separate(seat: Seat, gap: Gap, ask_id: int) -> Gap:
    """Give a question that does not belong in this gap a gap of its own."""
    gap = held(gap)
    ask = get_object_or_404(Ask, gap=gap, id=ask_id)
    if not gap.asks.exclude(id=ask.id).exists() and gap.status != GapStatus.ANSWERED:
        raise Conflict(_("This is the gap's only question."))
    own = Gap.objects.create(course=seat.course)
    Ask.objects.filter(id=ask.id).update(gap=own, answer_seen=False)
    Gap.objects.filter(id=gap.id).update(embedder="", centre=b"", weight=0)
    audit.record("gap.separated", by=seat.member, target=gap)
    return own


@transaction.atomic
def merge(seat: Seat, gap: Gap, other_id: UUID) -> None:
    """Bring another open gap's questions into this one, so that one answer serves both."""
    gap = unanswered(gap)
    other = get_object_or_404(seat.course.gaps.exclude(id=gap.id), id=other_id, status=GapStatus.OPEN)
    pool_centres(gap, other)
    other.asks.update(gap=gap)
    other.delete()
    audit.record("gap.merged", by=seat.member, target=gap)


def held(gap: Gap) -> Gap:
    take_turn(gap.course_id)
    if current := Gap.objects.select_related("document").filter(id=gap.id).first():
        return current
    raise Http404


def unanswered(gap: Gap) -> Gap:
    gap = held(gap)
    if gap.status == GapStatus.ANSWERED:
        raise Conflict(_("This gap has been answered. To reopen it, delete its answer from the documents."))
    return gap
