"""The embedded servers that this installation uses in place of DATABASE_URL and REDIS_URL."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

from django.conf import settings
from django.db import connections

from tenants import metrics
from tutor.local import postgres, valkey
from tutor.local.service import Service


def services(*, restoring: bool = False) -> Iterator[Service]:
    if settings.EMBEDDED_DATABASE:
        yield postgres.service(settings.DATA_DIR, restoring=restoring)
    if settings.EMBEDDED_VALKEY:
        yield valkey.service(settings.DATA_DIR)


@contextmanager
def available(*, restoring: bool = False) -> Iterator[bool]:
    """Start, for the length of the block, those that `serve` is not running. Yields whether there were any."""
    stopped = [service for service in services(restoring=restoring) if not service.is_ready()]
    with ExitStack() as stack:
        for service in stopped:
            stack.enter_context(service)
        stack.callback(connections.close_all)
        stack.callback(metrics.send)  # While Valkey still runs.
        yield bool(stopped)
