"""A member's copy of all that is stored about them."""

from collections.abc import Iterator
from itertools import groupby
from operator import itemgetter
from uuid import UUID

from django.db.models import Expression, Model, Q
from django.http import StreamingHttpResponse
from django.template.loader import render_to_string

from accounts import audit
from accounts.models import Member
from retrieval.audience import readable_documents
from retrieval.models import Document
from tenants.context import current_organization
from tutor.chat.models import Citation, Message, Outcome
from tutor.courses.access import Seat, courses_of
from tutor.courses.models import CourseRole, Group
from tutor.privacy.archives import Part, blank_if, table, zip_response
from tutor.privacy.inventory import is_exported, rows_of
from tutor.site.spooling import spooled


def export_own_data(member: Member) -> StreamingHttpResponse:
    audit.record("member.exported", by=member, target=member)
    return zip_response("my-data", parts(member))


def parts(member: Member) -> Iterator[Part]:
    context = {"organization": current_organization(), "member": member}
    yield "README.txt", [render_to_string("privacy/own_export.txt", context).encode()]
    readable = readable_by(member)
    answer = blank_if(Q(outcome=Outcome.QUOTED) & ~Q(documents__contained_by=readable), "answer")
    yield "conversations.txt", transcripts(member, answer)
    is_closed = ~Q(document__in=readable)
    withheld: dict[type[Model], dict[str, Expression]] = {
        Citation: {name: blank_if(is_closed, name) for name in ("quote", "heading")},
        Message: {"answer": answer},
    }
    for model, rows in rows_of(member).items():
        if is_exported(model):
            yield table(rows, **withheld.get(model, {}))


def readable_by(member: Member) -> list[UUID]:
    """As in the chat, the words of a document that has since been closed to them are withheld."""
    roles = dict(member.enrolments.values_list("course", "role"))
    groups = frozenset(Group.objects.filter(enrolments__member=member).values_list("id", flat=True))
    documents = Document.objects.none()
    for course in courses_of(member).filter(id__in=member.conversations.values("course")):
        role = CourseRole.INSTRUCTOR if member.is_admin else CourseRole(roles[course.id])
        documents |= readable_documents(Seat(member, course, role, as_groups=groups).audience())
    return list(documents.values_list("id", flat=True))


def transcripts(member: Member, answer: Expression) -> Iterator[bytes]:
    said = Message.objects.filter(conversation__member=member)
    said = said.order_by("conversation__created_at", "conversation_id", "created_at")
    heading = ["conversation_id", "course__title", "conversation__title"]
    rows = spooled(said.values(*heading, "created_at", "question", shown=answer))
    for (_, course, title), turns in groupby(rows, itemgetter(*heading)):
        yield render_to_string("privacy/transcript.txt", {"course": course, "title": title, "turns": turns}).encode()
