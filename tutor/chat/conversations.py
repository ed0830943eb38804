"""Finding a member's conversations, and what they can do with them. Nobody reaches another member's."""

from collections.abc import Iterator
from contextlib import contextmanager
from uuid import UUID

from django.db import transaction
from django.db.models import Q, QuerySet
from django.shortcuts import get_object_or_404
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts.models import Member
from retrieval import cascade
from retrieval.spans import Cited, standing_of
from tenants.prepared import prepared
from tenants.problems import Conflict
from tutor.chat.answers import Answer
from tutor.chat.models import Conversation, Intent, Message, Outcome, Progress, Rating
from tutor.chat.signals import gap_found
from tutor.courses.access import Seat, courses_of, seat_in
from tutor.phrases import LOOKED_BACK

RECENT = 12


def conversations_of(member: Member, words: str = "") -> QuerySet[Conversation]:
    own = Conversation.objects.filter(member=member, course__in=courses_of(member))
    if words := words.replace("\0", " ").strip():
        asked = Message.objects.filter(conversation__member=member, question__icontains=words)
        own = own.filter(Q(title__icontains=words) | Q(id__in=asked.values("conversation")))
    return own.order_by("-updated_at")


@prepared
def latest_of(member_id: UUID, course_id: UUID) -> QuerySet[Conversation]:
    return Conversation.objects.filter(member_id=member_id, course_id=course_id).order_by("-updated_at")[:RECENT]


def conversation_in(member: Member, course_id: UUID, conversation_id: UUID) -> Conversation:
    return get_object_or_404(Conversation, id=conversation_id, member=member, course_id=course_id)


def conversation_for(member: Member, conversation_id: UUID) -> tuple[Seat, Conversation]:
    conversation = get_object_or_404(Conversation, id=conversation_id, member=member)
    return seat_in(member, conversation.course_id), conversation


def message_for(member: Member, message_id: UUID) -> tuple[Seat, Message]:
    message = get_object_or_404(Message, id=message_id, conversation__member=member)
    return seat_in(member, message.course_id), message


def as_they_stand(seat: Seat, messages: list[Message]) -> list[Answer]:
    """With what has become of each source. The words of one that is gone, or closed to this seat, are withheld."""
    asked = [message.question for message in messages]
    answers = [
        Answer(message, list(message.citations.all()), earlier_questions=asked[max(0, at - LOOKED_BACK) : at])
        for at, message in enumerate(messages)
    ]
    citations = [citation for answer in answers for citation in answer.citations]
    cited = [Cited(citation.version_id, (citation.start, citation.end), citation.quote) for citation in citations]
    for citation, standing in zip(citations, standing_of(seat.audience(), cited) if cited else [], strict=True):
        citation.state = standing.state
        if standing.state == "removed":
            citation.quote = citation.heading = ""
    for answer in answers:
        if answer.message.outcome == Outcome.QUOTED and any(each.state == "removed" for each in answer.citations):
            answer.message.answer = ""
            answer.message.notice = answer.phrase("source_removed")
    return answers


def delete(conversation: Conversation) -> None:
    cascade.delete(Conversation.objects.filter(id=conversation.id))


def rename(conversation: Conversation, title: str) -> None:
    conversation.title = " ".join(title.split())
    conversation.save(update_fields=["title"])


@transaction.atomic
def rate(message: Message, rating: str, comment: str = "") -> None:
    """An empty rating takes it back."""
    require_finished(message)
    before = Message.objects.select_for_update().values_list("rating", flat=True).get(id=message.id)
    message.rating, message.comment = rating, comment if rating else ""
    message.save(update_fields=["rating", "comment"])
    if rating == Rating.DOWN and before != Rating.DOWN:
        if message.cache_key:
            Message.objects.filter(cache_key=message.cache_key).update(cache_key=None)
        if message.intent in (Intent.QUESTION, Intent.REWORK):
            transaction.on_commit(lambda: gap_found.send_robust(Message, message=message, reason="thumbed_down"))


def ask_instructor(message: Message, note: str = "") -> None:
    """The learner chooses to send this question to the course's staff, under their name."""
    require_finished(message)
    if message.intent == Intent.SUPPORT:
        raise Conflict(_("This stays private, so staff would not see it. Please turn to the contacts in the answer."))
    if message.intent == Intent.SMALL_TALK:
        raise Conflict(_("This is no question about the course, so staff would not see it. Ask your question first."))
    sent = {"asked_instructor_at": timezone.now(), "instructor_note": note}
    is_first = Message.objects.filter(id=message.id, asked_instructor_at=None).update(**sent)
    message.refresh_from_db(fields=list(sent))
    if is_first:
        gap_found.send_robust(Message, message=message, reason="asked_instructor")


@contextmanager
def taken_back(message: Message) -> Iterator[None]:
    """Make way for another try at a question that got no answer. Of several tries at once, one gets in."""
    if not Message.objects.filter(id=message.id, created_at=message.created_at).delete()[0]:
        raise Conflict(_("This question is being answered again. Try again when that has ended."))
    try:
        yield
    except Exception:
        Message.objects.bulk_create([message], ignore_conflicts=True)
        raise


def require_finished(message: Message) -> None:
    if message.status == Progress.WRITING:
        raise Conflict(_("This answer is still being written. Try again when it has ended."))
