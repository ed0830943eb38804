"""A member's copy of all that is stored about them."""

from collections.abc import Callable, Iterator
from uuid import UUID

from django.db.models import Model
from django.http import StreamingHttpResponse
from django.template.loader import render_to_string

from accounts import audit
from accounts.models import Member
from retrieval.audience import readable_documents
from tenants.context import current_organization
from tutor.chat.models import Citation, Conversation, Message, Outcome
from tutor.courses.access import courses_of, own_seat_in
from tutor.privacy.archives import Part, Row, table, zip_response
from tutor.privacy.inventory import is_exported, rows_of


def export_own_data(member: Member) -> StreamingHttpResponse:
    audit.record("member.exported", by=member, target=member)
    return zip_response("my-data", parts(member))


def parts(member: Member) -> Iterator[Part]:
    context = {"organization": current_organization(), "member": member}
    yield "README.txt", [render_to_string("privacy/own_export.txt", context).encode()]
    readable = readable_by(member)
    yield "conversations.txt", transcripts(member, readable)

    def withhold_quotes(citations: list[Row]) -> None:
        for citation in citations:
            if citation["document_id"] not in readable:
                citation["quote"] = citation["heading"] = ""

    def withhold_quoted_answers(messages: list[Row]) -> None:
        for message in messages:
            message["answer"] = shown_answer(message, readable)

    withheld: dict[type[Model], Callable[[list[Row]], None]] = {
        Citation: withhold_quotes,
        Message: withhold_quoted_answers,
    }
    for model, rows in rows_of(member).items():
        if is_exported(model) and rows.exists():
            yield table(rows, withheld.get(model))


def readable_by(member: Member) -> set[UUID]:
    """As in the chat, the words of a document that has since been closed to them are withheld."""
    courses = courses_of(member).filter(id__in=Conversation.objects.filter(member=member).values("course"))
    audiences = [own_seat_in(member, course.id).audience() for course in courses]
    return {id_ for audience in audiences for id_ in readable_documents(audience).values_list("id", flat=True)}


def shown_answer(message: Row, readable: set[UUID]) -> str:
    is_closed = message["outcome"] == Outcome.QUOTED and not readable.issuperset(message["documents"])
    return "" if is_closed else message["answer"]


def transcripts(member: Member, readable: set[UUID]) -> Iterator[bytes]:
    for conversation in list(member.conversations.select_related("course").order_by("created_at")):
        fields = ["created_at", "question", "answer", "outcome", "documents"]
        said = conversation.messages.order_by("created_at").values(*fields)
        turns = [{**message, "answer": shown_answer(dict(message), readable)} for message in said]
        yield render_to_string("privacy/transcript.txt", {"conversation": conversation, "turns": turns}).encode()
