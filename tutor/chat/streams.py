"""Running an answer for a client that waits for all of it, or hears it as server-sent events."""

import asyncio
import json
import logging
from collections.abc import AsyncGenerator, AsyncIterator, Iterator
from contextlib import aclosing

from asgiref.sync import async_to_sync
from django.core.serializers.json import DjangoJSONEncoder
from django.http import HttpResponse, HttpResponseBase, StreamingHttpResponse
from django.utils.translation import gettext as _

from tutor.chat.drafts import Event, unheard
from tutor.chat.generation import Generation
from tutor.chat.pipeline import Asked
from tutor.site.admission import step_aside

logger = logging.getLogger(__name__)

HEARTBEAT_SECONDS = 10
HEARTBEAT = ": waiting\n\n"
HEADERS = {
    "Content-Type": "text/event-stream; charset=utf-8",
    "Cache-Control": "no-store, no-transform",
    "X-Accel-Buffering": "no",
}


def wait_for(asked: Asked) -> None:
    """If the client leaves meanwhile, the server cancels this too."""
    if asked.generation:
        step_aside()
        async_to_sync(asked.generation.run)(unheard)


async def batches(generation: Generation) -> AsyncGenerator[list[Event], None]:
    """What has happened since the client last took some. Empty after a silence, so that no proxy hangs up."""
    happened: list[Event] = []
    news = asyncio.Event()

    def emit(event: Event) -> None:
        if event.name == "delta" and happened and happened[-1].name == "delta":
            event = Event("delta", happened.pop().value + event.value)
        happened.append(event)
        news.set()

    running = asyncio.create_task(generation.run(emit))
    running.add_done_callback(lambda task: news.set())
    try:
        while happened or not running.done():
            alarm = asyncio.get_running_loop().call_later(HEARTBEAT_SECONDS, news.set)
            await news.wait()
            alarm.cancel()
            news.clear()
            batch, happened[:] = happened[:], []
            if batch or not running.done():
                yield batch
        running.result()
    finally:
        running.cancel()


def frame(name: str, data: object) -> str:
    return f"event: {name}\ndata: {json.dumps(data, cls=DjangoJSONEncoder)}\n\n"


def event_stream(frames: AsyncGenerator[str, None]) -> HttpResponseBase:
    async def guarded() -> AsyncIterator[str]:
        try:
            async with aclosing(frames):
                async for each in frames:
                    yield each
        except Exception:
            logger.exception("An answer's stream failed")
            detail = _("Something went wrong on our side. Try again in a moment.")
            yield frame("error", {"code": "server_error", "detail": detail})

    return StreamingHttpResponse(guarded(), headers=HEADERS)


def finished_stream(frames: Iterator[str] | list[str]) -> HttpResponseBase:
    return HttpResponse("".join(frames), headers=HEADERS)
