"""Asking from the chat page, which is sent HTML so that Markdown is rendered and sanitised in one place."""

import time
from collections.abc import AsyncGenerator
from contextlib import aclosing
from uuid import UUID

from django.http import HttpRequest, HttpResponseBase
from django.middleware.csrf import get_token
from django.shortcuts import redirect
from django.template.loader import render_to_string
from django.urls import reverse
from django.views.decorators.http import require_POST

from accounts.models import ApiKey
from accounts.rates import count_call
from accounts.roles import member_of
from tenants.context import run_in
from tutor.chat import conversations
from tutor.chat.answers import Answer
from tutor.chat.forms import QuestionForm
from tutor.chat.generation import Generation
from tutor.chat.pipeline import ask
from tutor.chat.questions import Question
from tutor.chat.streams import HEARTBEAT, batches, event_stream, finished_stream, frame, wait_for
from tutor.chat.templatetags.chat import answer_html
from tutor.chat.views.pages import surroundings
from tutor.courses.access import Seat, document_in, seat_in
from tutor.site.posting import cleaned
from tutor.site.rest import RateLimited

RENDER_SECONDS = 0.25
# A longer answer takes longer to render, so it is rendered less often.
CHARACTERS_A_SECOND = 3000


@require_POST
def ask_question(request: HttpRequest, course_id: UUID) -> HttpResponseBase:
    seat = seat_in(member_of(request), course_id)
    form = cleaned(QuestionForm, request.POST)
    if (calls := count_call(ApiKey(member=seat.member))) and calls.is_exceeded:
        raise RateLimited(calls)
    named = form["conversation"]
    question = Question(
        asker=seat.member,
        seat=seat,
        text=form["question"],
        conversation=named and conversations.conversation_in(seat.member, course_id, named),
        document=form["document"] and document_in(seat, form["document"]),
    )
    asked, token = ask(question), get_token(request)
    if request.headers.get("X-Requested-With") != "fetch":
        wait_for(asked)
        return redirect(asked.answer.message.conversation)
    if asked.generation:
        return event_stream(frames_of(asked.generation, seat, token))
    return finished_stream([first_frame(asked.answer), last_frame(asked.answer, seat, token)])


def first_frame(answer: Answer) -> str:
    conversation, turn = answer.message.conversation, reverse("chat:turn", args=[answer.message.id])
    return frame("start", {"conversation": conversation.id, "address": conversation.get_absolute_url(), "turn": turn})


def last_frame(answer: Answer, seat: Seat, token: str) -> str:
    context = surroundings(seat, answer.message.conversation) | {"answer": answer, "csrf_token": token}
    return frame("done", {"html": render_to_string("chat/ended.html", context)})


async def frames_of(generation: Generation, seat: Seat, token: str) -> AsyncGenerator[str, None]:
    """Text is sent at once as it is, and a few times a second all of it again, rendered."""
    answer, render_at = generation.answer, 0.0
    text, citations = "", []
    async with aclosing(batches(generation)) as happenings:
        yield first_frame(answer)
        async for batch in happenings:
            frames, added = "", ""
            for event in batch:
                if event.name == "delta":
                    text, added = text + event.value, added + event.value
                elif event.name == "citation":
                    citations.append(event.value)
                    render_at = 0
                elif event.name == "reset":
                    text, added, citations, render_at = "", "", [], 0
                else:
                    frames += frame("step", event.value)
            if batch and time.monotonic() >= render_at:
                render_at = time.monotonic() + RENDER_SECONDS + len(text) / CHARACTERS_A_SECOND
                html = answer_html(text, generation.draft.guard.shown_links, answer.message.id, citations)
                frames += frame("html", {"html": html})
            elif added:
                frames += frame("delta", {"text": added})
            yield frames or HEARTBEAT
    yield await run_in(generation.organization, last_frame, answer, seat, token)
