"""A broker and a worker that a test steps by hand."""

from collections import deque
from datetime import timedelta
from pathlib import Path

from django.conf import settings
from django.utils import timezone
from django.utils.module_loading import import_string

from retrieval import ingest, queue, tasks
from retrieval.models import IngestJob
from tenants.context import current_organization, enter
from tenants.models import Chore


def stored_files():
    return [path for path in Path(settings.MEDIA_ROOT).rglob("*") if path.is_file()]


class Killed(BaseException):
    """Like SIGKILL, it passes every handler."""


class Worker:
    """Messages wait until the test delivers them. A turn is one step: one file read, or one batch embedded."""

    def __init__(self, monkeypatch):
        self.messages = deque()
        monkeypatch.setattr(tasks.take_turn, "apply_async", self.receive)
        monkeypatch.setattr(ingest, "TURN_SECONDS", 0)

    def receive(self, *args, **options):
        self.messages.append(current_organization())

    def step(self, turns=1):
        for _ in range(turns):
            with enter(self.messages.popleft()):
                ingest.take_turn()

    def drain(self):
        while self.messages:
            self.step()

    def wait_a_minute(self):
        """Leases, pauses and the mark of a waiting message lapse, and the scheduler runs what is due."""
        IngestJob.objects.update(free_at=timezone.now())
        queue.begin_turn()
        soon = timezone.now() + timedelta(minutes=1)
        for chore in list(Chore.objects.filter(function__startswith="retrieval.queue", due_at__lt=soon)):
            chore.delete()
            with enter(chore.organization):
                import_string(chore.function)()
