"""A course's tools. A function's docstring is what the calling model reads about it."""

import inspect
from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated, Any
from uuid import UUID

from django.http import Http404
from mcp import types
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, StringConstraints

from accounts.models import Member, Scope
from tenants.problems import Problem
from tutor.chat import conversations, pipeline
from tutor.chat.api.search import result
from tutor.chat.api.serializers import answer_body
from tutor.chat.questions import LONGEST_QUESTION, Question
from tutor.chat.streams import wait_for
from tutor.courses.access import Seat, document_in, documents_of
from tutor.courses.listing import in_reading_order, with_progress
from tutor.courses.searching import search_in_turn
from tutor.site.fields import CONTROLS
from tutor.teaching.plans import plan_of

DOCUMENTS_AT_ONCE = 100
# Larger than any count of documents, pages or characters, and within PostgreSQL's integers.
FAR = 2**31 - 1

Words = Annotated[
    str,
    StringConstraints(strip_whitespace=True, min_length=1, max_length=LONGEST_QUESTION),
    BeforeValidator(lambda typed: CONTROLS.sub(" ", typed) if isinstance(typed, str) else typed),
]


@dataclass(frozen=True)
class Tool:
    listing: types.Tool
    scope: str
    arguments: type[BaseModel]
    run: Callable[[Member, Seat, Any], dict[str, Any]]


TOOLS: dict[str, Tool] = {}


def tool(scope: str, *, read_only: bool = True) -> Callable[[Any], Any]:
    def register(function: Any) -> Any:
        arguments = function.__annotations__["given"]
        listing = types.Tool(
            name=function.__name__,
            description=inspect.getdoc(function),
            input_schema=arguments.model_json_schema(),
            annotations=types.ToolAnnotations(read_only_hint=read_only, destructive_hint=False, open_world_hint=False),
        )
        TOOLS[function.__name__] = Tool(listing, scope, arguments, function)
        return function

    return register


class Arguments(BaseModel):
    model_config = ConfigDict(extra="forbid")


class Search(Arguments):
    query: Words
    top_k: int = Field(8, ge=1, le=100, description="How many passages to return.")


@tool(Scope.ASK)
def search(member: Member, seat: Seat, given: Search) -> dict[str, Any]:
    """Find the passages of the course's documents that are nearest to a query, best first.

    The nearest may still be off the subject. To see around one, give `read` its document_id and a start near its span.
    """
    audience = seat.audience()
    plan_of(audience).require_unpaused()
    ranking = search_in_turn(audience, given.query, top_k=given.top_k)
    return {"results": [result(hit) for hit in ranking.hits]}


class Ask(Arguments):
    question: Words
    conversation_id: UUID | None = Field(None, description="From an earlier answer, to ask a follow-up.")


@tool(Scope.ASK, read_only=False)
def ask(member: Member, seat: Seat, given: Ask) -> dict[str, Any]:
    """Have the course's tutor answer a question from its documents, with the exact quote behind each [1] marker.

    The outcome is "refused" when the course does not cover it. The question is saved and counts against the quota.
    """
    earlier = given.conversation_id
    conversation = conversations.conversation_in(member, seat.course.id, earlier) if earlier else None
    asked = pipeline.ask(Question(asker=member, seat=seat, text=given.question, conversation=conversation))
    wait_for(asked)
    body = answer_body(asked.answer)
    return {name: body[name] for name in ("outcome", "answer", "citations", "notice", "conversation_id", "message_id")}


class ListDocuments(Arguments):
    start: int = Field(0, ge=0, le=FAR, description="The next_start of the call before.")


@tool(Scope.READ)
def list_documents(member: Member, seat: Seat, given: ListDocuments) -> dict[str, Any]:
    """List the course's documents, in reading order."""
    end = given.start + DOCUMENTS_AT_ONCE
    ready = in_reading_order(with_progress(documents_of(seat).exclude(version=None)))
    found: list[Any] = list(ready[given.start : end + 1])
    listed = [
        {"document_id": document.id, "title": document.title, "source": document.source, "pages": document.page_count}
        for document in found[:DOCUMENTS_AT_ONCE]
    ]
    return {"documents": listed, "next_start": end if len(found) > DOCUMENTS_AT_ONCE else None}


class Read(Arguments):
    document_id: UUID
    start: int = Field(0, ge=0, le=FAR, description="The first character, counted as in a span.")
    page: int | None = Field(None, ge=1, le=FAR, description="Begin at this page or slide, in place of start.")
    length: int = Field(12_000, ge=1, le=50_000, description="The most characters to return.")


@tool(Scope.READ)
def read(member: Member, seat: Seat, given: Read) -> dict[str, Any]:
    """Read a stretch of a document's text. Go on from next_start until it is null."""
    document = document_in(seat, given.document_id)
    if not (version := document.version):
        raise Http404
    start: int | None = given.start
    if given.page:
        start = next((block.start for block in version.extraction().blocks if (block.page or 1) >= given.page), None)
    if start is None or start > len(version.text):
        raise Problem("The document ends before that.")
    end = min(start + given.length, len(version.text))
    return {
        "title": document.title,
        "source": document.source,
        "text": version.text[start:end],
        "span": [start, end],
        "next_start": end if end < len(version.text) else None,
    }
