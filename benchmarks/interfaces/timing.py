"""The time and the number of queries of a piece of work."""

import statistics
import time
from collections.abc import Callable
from contextlib import AbstractContextManager
from typing import Any

from django.db import connection

LOOKS, LONG_MS = 3, 1000
Cost = tuple[float, int]


def cost(trial: Callable[[], AbstractContextManager[Callable[[], object]]], looks: int = LOOKS) -> Cost:
    """The median in ms and the last number of queries, after one run to fill the caches. A trial yields the work."""
    times: list[float] = []
    queries: list[str] = []

    def counted(execute: Any, statement: str, *rest: Any) -> Any:
        queries.append(statement)
        return execute(statement, *rest)

    while len(times) < 2 or (len(times) <= looks and sum(times) < LONG_MS):
        queries.clear()
        with trial() as work, connection.execute_wrapper(counted):
            started = time.perf_counter()
            work()
            times.append(1000 * (time.perf_counter() - started))
    return statistics.median(times[1:]), sum(not each.startswith("SET ") for each in queries)
