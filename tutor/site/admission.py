"""Questions take turns, since they are where the CPU time goes. See "Past capacity" in docs/operations.md.

A burst, such as a class that asks all at once, waits. A queue that does not drain means that questions arrive faster
than they can be answered: waiting would then only make all of them late, so those that cannot start soon are refused.
They wait on the event loop, where they hold no thread and no connection, and cost almost nothing to refuse.
"""

import asyncio
import time
from collections import deque
from collections.abc import AsyncIterator, Callable
from contextlib import asynccontextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field

from django.utils.translation import gettext as _

from tenants.context import give_back_connection
from tenants.problems import Problem

SHED_AFTER_SECONDS = 0.5
BURST_SECONDS = 30.0
OVERLOADED_WAIT_SECONDS = 1.0
MOST_AHEAD = 500  # About as many as one slow core starts in BURST_SECONDS.
# A request that takes longer is waiting for something, such as a lock, and must not hold up the others.
LONGEST_TURN_SECONDS = 2.0


class Overloaded(Problem):
    status = 503
    code = "overloaded"
    retry_after = 2

    def __init__(self) -> None:
        super().__init__(_("The tutor is very busy just now. Nothing was charged. Ask again in a few seconds."))


@dataclass(eq=False)
class Turn:
    gate: "Gate"
    since: float
    admitted: asyncio.Future[bool] = field(default_factory=asyncio.Future)
    is_running: bool = False
    is_late: bool = False

    def begin(self) -> None:
        self.is_running, self.is_late = True, self.gate.clock() - self.since >= SHED_AFTER_SECONDS
        self.admitted.set_result(True)

    def end(self) -> None:
        if self.is_running:
            self.is_running = False
            self.gate.call_next()


current: ContextVar[Turn | None] = ContextVar("turn", default=None)


class Gate:
    """Organizations are served in rotation, so one that floods the server mostly delays itself."""

    def __init__(self, slots: int, clock: Callable[[], float] = time.monotonic) -> None:
        self.free, self.clock = slots, clock
        self.lines: dict[str, deque[Turn]] = {}
        self.waiting = 0
        self.behind_since = 0.0

    @asynccontextmanager
    async def turn(self, organization: str) -> AsyncIterator[None]:
        """Raises Overloaded."""
        turn = self.join(organization)
        try:
            if not await turn.admitted:
                raise Overloaded
            current.set(turn)
            asyncio.get_running_loop().call_later(LONGEST_TURN_SECONDS, turn.end)
            yield
        finally:
            turn.end()

    def join(self, organization: str) -> Turn:
        turn = Turn(self, self.clock())
        if self.free:
            self.free -= 1
            turn.begin()
        elif self.ahead_of(organization) >= MOST_AHEAD:
            turn.admitted.set_result(False)
        else:
            self.behind_since = self.behind_since if self.waiting else turn.since
            self.lines.setdefault(organization, deque()).append(turn)
            self.waiting += 1
        return turn

    def ahead_of(self, organization: str) -> int:
        """How many of those waiting would start before a newcomer to this line."""
        rounds = len(self.lines.get(organization, ())) + 1
        return sum(min(len(line), rounds) for line in self.lines.values())

    def call_next(self) -> None:
        now = self.clock()
        is_overloaded = now - self.behind_since > BURST_SECONDS
        # A queue that is never empty may still be keeping up. In an overload, though, refusals are what keep it short.
        if not is_overloaded and all(now - line[0].since < SHED_AFTER_SECONDS for line in self.lines.values()):
            self.behind_since = now
        while self.lines:
            organization = next(iter(self.lines))
            line = self.lines.pop(organization)
            while line:
                turn = line.popleft()
                self.waiting -= 1
                if turn.admitted.cancelled():  # The client has left.
                    continue
                if is_overloaded and now - turn.since > OVERLOADED_WAIT_SECONDS:
                    turn.admitted.set_result(False)
                    continue
                if line:
                    self.lines[organization] = line
                turn.begin()
                return
        self.free += 1


def is_late() -> bool:
    """Whether this request has waited so long that it should do without reranking."""
    turn = current.get()
    return bool(turn and turn.is_late)


def step_aside() -> None:
    """Before waiting for a model: let other requests have this one's turn and its database connection."""
    give_back_connection()
    if turn := current.get():
        turn.admitted.get_loop().call_soon_threadsafe(turn.end)
