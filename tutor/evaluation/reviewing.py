"""What a course's staff may see of the tutor's answers, and keeping one as a golden question."""

from datetime import datetime
from uuid import UUID

from django.db.models import Q, QuerySet
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _

from accounts import audit
from accounts.models import Member
from tenants.context import current_organization
from tutor.chat.models import Intent, Message, Outcome, Rating
from tutor.chat.questions import MARKERS
from tutor.courses.access import Seat, staff_seat_in
from tutor.evaluation.golden import add_golden_question, change_golden_question, golden_question_asking
from tutor.evaluation.labels import LONGEST_TEXT, MOST_EVIDENCE, BadLabel
from tutor.evaluation.matching import Library
from tutor.evaluation.models import GoldenQuestion, Kind, Origin
from tutor.evaluation.trials import any_learner
from tutor.llm.masking import mask, without_members

PAGE_SIZE = 30
ABOUT_THE_COURSE = (Intent.QUESTION, Intent.REWORK)
SELECTIONS = {
    "all": Q(),
    "unhelpful": Q(rating=Rating.DOWN),
    "refused": Q(outcome=Outcome.REFUSED),
    "unsupported": Q(unsupported=True),
    "helpful": Q(rating=Rating.UP),
}


def reviewable() -> QuerySet[Message]:
    """What a learner wrote in distress stays theirs. So does small talk."""
    asked = Message.objects.filter(intent__in=ABOUT_THE_COURSE)
    return asked.exclude(outcome="").select_related("conversation__member")


def reviewed_answer(member: Member, message_id: UUID) -> tuple[Seat, Message]:
    message = get_object_or_404(reviewable(), id=message_id)
    return staff_seat_in(member, message.course_id), message


def answers_in(seat: Seat, selection: str, before: datetime | None = None) -> QuerySet[Message]:
    """Newest first."""
    audit.record("answers.listed", by=seat.member, target=seat.course)
    chosen = reviewable().filter(SELECTIONS[selection], course=seat.course).defer("trace", "answer", "steps")
    return (chosen.filter(created_at__lt=before) if before else chosen).order_by("-created_at")


def asker_name(message: Message) -> str | None:
    is_named = message.asked_instructor_at or current_organization().staff_see_names
    return str(message.conversation.member) if is_named else None


def unsigned(text: str, message: Message) -> str:
    """Learners sign their questions with a name, a student number or a way to reach them."""
    return without_members(mask(text), message.conversation.member)


def as_staff_read(text: str, message: Message) -> str:
    return text if asker_name(message) else unsigned(text, message)


def keep_as_golden(seat: Seat, message: Message, expected: str = "") -> GoldenQuestion:
    """With the sentence that should have been found or, without one, with what the answer cites and says."""
    question = unsigned(message.standalone, message)
    known = golden_question_asking(seat.course.id, question)
    if known and not expected:  # A learner's thumb does not outweigh the staff's own label.
        return known
    if known and known.kind == Kind.LEAK:
        raise BadLabel(_("The golden set has this question as a leak check. Change it there if that is out of date."))
    library = Library(any_learner(seat.course))
    cited = [{"doc": each.source, "quote": each.quote} for each in message.citations.exclude(quote="")[:MOST_EVIDENCE]]
    wanted = [{"doc": "", "quote": expected}] if expected else cited
    evidence = [item | {"doc": found.source} for item in wanted if (found := library.holding(item))]
    if not evidence:
        raise BadLabel(_("A golden question needs a sentence from a document that learners can read. Paste one."))
    if known:
        return change_golden_question(seat, known, kind=Kind.ANSWERABLE, evidence=evidence)
    is_model_answer = not expected and message.outcome == Outcome.ANSWERED and evidence == cited
    return add_golden_question(
        seat,
        question,
        evidence=evidence,
        answer=MARKERS.sub("", message.answer)[:LONGEST_TEXT] if is_model_answer else "",
        origin=Origin.FEEDBACK,
    )
