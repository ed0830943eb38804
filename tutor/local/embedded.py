"""The embedded servers that this installation uses in place of DATABASE_URL and REDIS_URL."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager

import django
from django.conf import settings
from django.core.management import get_commands
from django.db import connections

from tenants import metrics
from tutor.local import postgres, valkey
from tutor.local.service import Service

NEED_NO_SERVER = {"check", "collectstatic", "compilemessages", "makemessages", "restore", "serve", "spectacular"}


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


@contextmanager
def available_for(arguments: Sequence[str]) -> Iterator[None]:
    """Let a management command work whether or not `serve` is running."""
    django.setup()
    name = arguments[0] if arguments else ""
    app = get_commands().get(name)
    if not app or name in NEED_NO_SERVER or {"-h", "--help"} & set(arguments):
        yield
        return
    with available() as started:
        # Django's own commands are left to see the tables as they are, and a backup to save them as they are.
        if started and not app.startswith("django") and name != "backup":
            from tutor.operations.migrating import migrate

            migrate()
        yield
