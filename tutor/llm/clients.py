"""The SDK's clients. The web process keeps its connections open; anywhere else an event loop lasts for one call."""

import asyncio
import ssl
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from functools import cache
from typing import TYPE_CHECKING

import httpx2
from django.conf import settings

from tutor.llm.routes import Route

if TYPE_CHECKING:
    from anthropic import AsyncAnthropic

CONNECT_SECONDS = 5
# Shorter than servers wait, so that no request goes down a connection that is closing.
IDLE_SECONDS = 4

kept: dict[asyncio.AbstractEventLoop, dict[tuple[str, str], "AsyncAnthropic"]] = {}


@asynccontextmanager
async def kept_open() -> AsyncIterator[None]:
    """Calls on this event loop share their connections until the block ends."""
    loop = asyncio.get_running_loop()
    kept[loop] = {}
    try:
        yield
    finally:
        for client in kept.pop(loop).values():
            await client.close()


@asynccontextmanager
async def client_for(route: Route) -> AsyncIterator["AsyncAnthropic"]:
    clients = kept.get(asyncio.get_running_loop())
    # llama.cpp fails on a connection that is used again.
    if clients is None or route.url == settings.TUTOR_LOCAL_BASE_URL:
        async with new_client(route) as client:
            yield client
    else:
        if (route.url, route.key) not in clients:
            clients[route.url, route.key] = new_client(route)
        yield clients[route.url, route.key]


def new_client(route: Route) -> "AsyncAnthropic":
    import anthropic  # It takes a second, which every command and process would otherwise wait for.

    limits = httpx2.Limits(max_connections=0, keepalive_expiry=IDLE_SECONDS)  # To aiohttp, 0 is any number.
    return anthropic.AsyncAnthropic(
        api_key=route.key,
        base_url=route.url,
        max_retries=0,  # The SDK would wait as long as retry-after says.
        timeout=anthropic.Timeout(None, connect=CONNECT_SECONDS),
        open_telemetry=False,
        http_client=anthropic.DefaultAioHttpClient(verify=certificates(), limits=limits),  # Cheaper for each piece.
    )


@cache
def certificates() -> ssl.SSLContext:
    return httpx2.create_ssl_context()
