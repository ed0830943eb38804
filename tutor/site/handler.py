"""Django's ASGI handler, for a site whose middleware and views are all synchronous and whose replies may stream.

The stock one starts a thread for each request, keeps it while the reply streams, and crosses to it four times.
"""

import re
from concurrent.futures import ThreadPoolExecutor
from typing import Any

from asgiref.sync import sync_to_async
from django.conf import settings
from django.core.handlers.asgi import ASGIHandler
from django.db import connection
from django.http import HttpRequest, HttpResponseBase

from tenants.metrics import SEARCHES
from tenants.middleware import BEARER
from tutor.site import csp
from tutor.site.admission import Gate, Overloaded
from tutor.site.errors import refusal

# Threads are started as needed. Most of these would be waiting for a model's whole answer.
MOST_VIEWS = 1500
SEARCHING = re.compile(r"/api/v1/(?:search|query|.*mcp)|/courses/[^/]+/ask")


class Handler(ASGIHandler):
    def __init__(self) -> None:
        self.load_middleware(is_async=False)
        self.threads = ThreadPoolExecutor(MOST_VIEWS, thread_name_prefix="view")
        # More than the cores, since a request also waits for the database. Many would starve the event loop.
        self.gate = Gate(min(settings.CORES // settings.WEB_PROCESSES, 6) + 2)

    async def __call__(self, scope: Any, receive: Any, send: Any) -> None:
        await self.handle(scope, receive, send)

    async def get_response_async(self, request: HttpRequest) -> HttpResponseBase:
        respond = sync_to_async(self.respond, thread_sensitive=False, executor=self.threads)
        if request.method != "POST" or not SEARCHING.fullmatch(request.path):
            return await respond(request)
        key = BEARER.match(request.META.get("HTTP_AUTHORIZATION", ""))
        try:
            async with self.gate.turn(key["slug"] if key else request.META.get("HTTP_HOST", "")):
                return await respond(request)
        except Overloaded as overloaded:
            SEARCHES.add("refused")
            response = refusal(request, overloaded)
            response[csp.HEADER] = csp.policy()
            return response

    def respond(self, request: HttpRequest) -> HttpResponseBase:
        try:
            return self.get_response(request)
        finally:
            connection.close()
