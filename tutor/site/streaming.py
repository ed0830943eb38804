from collections.abc import AsyncIterator, Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import cast

from asgiref.sync import sync_to_async
from django.core.handlers.asgi import ASGIRequest
from django.db import connections
from django.http import FileResponse, HttpRequest, HttpResponseBase, StreamingHttpResponse

from tenants.context import enter
from tenants.models import Organization

FILE_CHUNK_BYTES = 256 * 1024


class StreamingMiddleware:
    """Keeps streams cheap under ASGI, which would buffer a sync one whole."""

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponseBase]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponseBase:
        response = self.get_response(request)
        if isinstance(response, StreamingHttpResponse) and isinstance(request, ASGIRequest):
            if isinstance(response, FileResponse):
                response.block_size = FILE_CHUNK_BYTES
            if not response.is_async:
                chunks = cast(Iterator[bytes], response.streaming_content)
                response.streaming_content = one_at_a_time(chunks, getattr(request, "organization", None))
        return response


async def one_at_a_time(chunks: Iterator[bytes], organization: Organization | None) -> AsyncIterator[bytes]:
    def next_chunk() -> bytes | None:
        with enter(organization):
            return next(chunks, None)

    # One thread for all of it, since the iterator may hold a cursor.
    thread = ThreadPoolExecutor(1, thread_name_prefix="download")
    try:
        while (chunk := await sync_to_async(next_chunk, thread_sensitive=False, executor=thread)()) is not None:
            yield chunk
    finally:
        thread.submit(connections.close_all)
        thread.shutdown(wait=False)
