"""A broker and a worker that a test steps by hand."""

from collections import deque
from datetime import timedelta

from django.utils import timezone

from retrieval import ingest, tasks
from retrieval.models import IngestJob
from tenants import chores
from tenants.context import current_organization, enter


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
        ingest.queue.begin_turn()
        chores.Chore.objects.exclude(function__startswith="retrieval.queue").delete()
        for chore in list(chores.Chore.objects.select_related("organization")):
            assert chore.due_at < timezone.now() + timedelta(minutes=1)
            chore.delete()
            with enter(chore.organization):
                chores.import_string(chore.function)()
