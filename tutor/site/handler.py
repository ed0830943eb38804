"""Django's ASGI handler, for a site whose middleware and views are all synchronous and whose replies may stream.

The stock one starts a thread for each request, keeps it while the reply streams, and crosses to it four times.
"""

from collections.abc import Awaitable, Callable, Mapping
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from asgiref.sync import sync_to_async
from django.core.handlers.asgi import ASGIHandler
from django.db import connection
from django.http import HttpRequest, HttpResponseBase

from tutor.site.admission import MOST_WAITING, Overloaded
from tutor.site.errors import refusal

# Threads are started as needed. Most of these would be waiting: for a turn to search, or for a whole answer.
MOST_VIEWS = MOST_WAITING + 500


class Handler(ASGIHandler):
    def __init__(self) -> None:
        self.load_middleware(is_async=False)
        self.threads = ThreadPoolExecutor(MOST_VIEWS, thread_name_prefix="view")
        self.in_view = 0

    async def __call__(
        self,
        scope: dict[str, Any],
        receive: Callable[[], Awaitable[Mapping[str, Any]]],
        send: Callable[[Mapping[str, Any]], Awaitable[None]],
    ) -> None:
        await self.handle(scope, receive, send)

    async def get_response_async(self, request: HttpRequest) -> HttpResponseBase:
        if self.in_view >= MOST_VIEWS:
            return refusal(request, Overloaded())
        self.in_view += 1
        try:
            return await sync_to_async(self.respond, thread_sensitive=False, executor=self.threads)(request)
        finally:
            self.in_view -= 1

    def respond(self, request: HttpRequest) -> HttpResponseBase:
        try:
            return self.get_response(request)
        finally:
            connection.close()
