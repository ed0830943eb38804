from collections.abc import AsyncGenerator, Iterator
from contextlib import aclosing
from typing import Any

from django.http import HttpResponseBase
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from tutor.chat import conversations
from tutor.chat.answers import Answer
from tutor.chat.api.search import SearchSerializer
from tutor.chat.api.serializers import AnswerSerializer, answer_body, citation_body
from tutor.chat.drafts import Event
from tutor.chat.generation import Generation
from tutor.chat.models import Message
from tutor.chat.pipeline import ask
from tutor.chat.questions import PASSAGES, Question, turns_from
from tutor.chat.streams import HEARTBEAT, batches, event_stream, finished_stream, frame, wait_for
from tutor.courses.access import asking_seat_in
from tutor.site.rest import Endpoint


class QuerySerializer(SearchSerializer):
    """A question about one course."""

    top_k = serializers.IntegerField(default=PASSAGES, min_value=1, max_value=100)
    conversation_id = serializers.UUIDField(default=None, allow_null=True, help_text="Without it, a new one starts.")
    stream = serializers.BooleanField(default=False)


class EventSerializer(serializers.Serializer[Any]):
    """One event of a stream."""

    event = serializers.ChoiceField(["delta", "citation", "step", "reset", "done", "error"])
    data = serializers.CharField(help_text="A JSON object.")  # type: ignore[assignment]


@extend_schema(tags=["chat"])
class Query(Endpoint):
    scope = "ask"

    @extend_schema(
        operation_id="query",
        request=QuerySerializer,
        responses={(200, "application/json"): AnswerSerializer, (200, "text/event-stream"): EventSerializer},
    )
    def post(self, request: Request) -> HttpResponseBase:
        """Answer a question from the course's documents.

        With `stream`, the reply is server-sent events: `delta` (`{text}`), `citation`, `step`, `reset` (discard the
        text and citations so far) and last `done`, with the whole answer. Closing the connection stops the model.
        """
        return self.answer()

    def answer(self, unanswered: Message | None = None) -> HttpResponseBase:
        body = self.validated(QuerySerializer)
        seat = asking_seat_in(self.member, body["course_id"], body["as_member"])
        named = body["conversation_id"]
        question = Question(
            asker=self.member,
            seat=seat,
            text=body["query"],
            conversation=named and conversations.conversation_in(self.member, seat.course.id, named),
            history=turns_from(body["history"]),
            filters=body["filters"],
            top_k=body["top_k"],
            in_place_of=unanswered,
        )
        asked = ask(question)
        self.remember(message_id=str(asked.answer.message.id))
        if body["stream"] and asked.generation:
            return event_stream(frames_of(asked.generation))
        wait_for(asked)
        return finished(asked.answer, stream=body["stream"])

    def replay(self, remembered: dict[str, Any]) -> HttpResponseBase:
        seat, message = conversations.message_for(self.member, remembered["message_id"])
        conversations.require_finished(message)
        if not message.outcome:
            with conversations.taken_back(message):
                return self.answer(message)
        return finished(
            conversations.as_they_stand(seat, [message])[0], stream=self.validated(QuerySerializer)["stream"]
        )


def finished(answer: Answer, *, stream: bool) -> HttpResponseBase:
    return finished_stream(closing_frames(answer, "")) if stream else Response(answer_body(answer))


def frame_of(event: Event) -> str:
    match event.name:
        case "delta":
            return frame("delta", {"text": event.value})
        case "citation":
            return frame("citation", citation_body(event.value))
    return frame(event.name, event.value or {})


async def frames_of(generation: Generation) -> AsyncGenerator[str, None]:
    async with aclosing(batches(generation)) as happenings:
        async for batch in happenings:
            yield "".join(map(frame_of, batch)) or HEARTBEAT
    yield "".join(closing_frames(generation.answer, generation.draft.answer))


def closing_frames(answer: Answer, streamed: str) -> Iterator[str]:
    """Whatever makes the deltas add up to the answer, as when quotes stand in for a model that failed."""
    text = answer.message.answer
    if streamed and not text.startswith(streamed.rstrip()):
        streamed = ""
        yield frame_of(Event("reset"))
    if rest := text[len(streamed) :]:
        yield frame_of(Event("delta", rest))
    if not streamed:
        yield from (frame_of(Event("citation", citation)) for citation in answer.citations)
    yield frame("done", answer_body(answer))
