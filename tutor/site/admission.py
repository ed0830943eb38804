"""Searches take turns, since they are where a question spends its CPU time. See "Past capacity" in docs/operations.md.

A burst, such as a class that asks all at once, waits. A queue that does not drain means that questions arrive faster
than they can be answered: waiting would then only make all of them late, so those that cannot start soon are refused.
"""

import os
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

from django.db import connection
from django.utils.translation import gettext as _

from retrieval.audience import Audience
from retrieval.index.api import Ranking, SearchFailed, search
from tenants.metrics import SEARCHES
from tenants.problems import Problem

SHED_AFTER_SECONDS = 0.5
BURST_SECONDS = 20.0
OVERLOADED_WAIT_SECONDS = 1.0
MOST_WAITING = 1000


class Overloaded(Problem):
    status = 503
    code = "overloaded"
    retry_after = 2

    def __init__(self) -> None:
        super().__init__(_("The tutor is very busy just now. Nothing was charged. Ask again in a few seconds."))


class SearchUnavailable(Problem):
    status = 503
    code = "search_failed"
    retry_after = 5


@dataclass(eq=False)
class Waiter:
    since: float
    called: threading.Event = field(default_factory=threading.Event)
    admitted: bool = False


class Gate:
    """Organizations are served in rotation, so one that floods the server mostly delays itself."""

    def __init__(self, slots: int, clock: Callable[[], float] = time.monotonic) -> None:
        self.free, self.clock = slots, clock
        self.lock = threading.Lock()
        self.lines: dict[object, deque[Waiter]] = {}
        self.queued_since = 0.0

    @contextmanager
    def turn(self, organization: object) -> Iterator[float]:
        """Yields the seconds waited, or raises Overloaded."""
        waiter = self.join(organization)
        if not waiter.admitted:
            if not connection.in_atomic_block:
                connection.close()  # Back to the pool.
            if not waiter.called.wait(BURST_SECONDS):
                self.give_up(organization, waiter)
            if not waiter.admitted:
                raise Overloaded
        try:
            yield self.clock() - waiter.since
        finally:
            self.leave()

    def join(self, organization: object) -> Waiter:
        with self.lock:
            waiter = Waiter(self.clock())
            if self.free:
                self.free, waiter.admitted = self.free - 1, True
            elif organization in self.lines and sum(map(len, self.lines.values())) >= MOST_WAITING:
                waiter.called.set()
            else:
                self.queued_since = self.queued_since if self.lines else waiter.since
                self.lines.setdefault(organization, deque()).append(waiter)
            return waiter

    def give_up(self, organization: object, waiter: Waiter) -> None:
        with self.lock:
            if not waiter.called.is_set():
                self.lines[organization].remove(waiter)
                if not self.lines[organization]:
                    del self.lines[organization]

    def leave(self) -> None:
        with self.lock:
            now = self.clock()
            is_overloaded = now - self.queued_since > BURST_SECONDS
            while self.lines:
                organization = next(iter(self.lines))
                line = self.lines.pop(organization)
                while is_overloaded and line and now - line[0].since > OVERLOADED_WAIT_SECONDS:
                    line.popleft().called.set()
                if line:
                    waiter = line.popleft()
                    if line:
                        self.lines[organization] = line
                    waiter.admitted = True
                    waiter.called.set()
                    return
            self.free += 1


# One more than the cores, since a search also waits for the database. More would only contend for the interpreter.
gate = Gate(min(os.cpu_count() or 1, 7) + 1)


def search_in_turn(audience: Audience, query: str, **options: Any) -> Ranking:
    """`search`, for someone who is waiting for the result. After a long wait, it is not reranked."""
    try:
        with gate.turn(audience.organization_id) as waited:
            rerank = waited < SHED_AFTER_SECONDS
            ranking = search(audience, query, rerank=rerank, **options)
    except Overloaded:
        SEARCHES.add("refused")
        raise
    except SearchFailed as failure:
        SEARCHES.add("failed")
        raise SearchUnavailable(str(failure)) from failure
    SEARCHES.add("reranked" if rerank else "shed")
    return ranking
