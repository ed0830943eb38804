"""Running totals for the whole installation, kept in Valkey so that every process and machine adds to the same ones.

Labels come from small fixed sets. They never name an organization or a person.
"""

import atexit
import json
import logging
import threading
import time
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from typing import cast

import redis
from django.conf import settings

logger = logging.getLogger(__name__)

# A question makes a dozen samples, so they are gathered and sent together.
SEND_SECONDS = 1.0
unsent: defaultdict[tuple[str, str, str], float] = defaultdict(float)
unsent_lock = threading.Lock()


@cache
def client() -> redis.Redis:
    return redis.Redis.from_url(settings.REDIS_URL, socket_timeout=0.5, socket_connect_timeout=0.5, retry=None)


@atexit.register
def send() -> None:
    with unsent_lock:
        amounts = unsent.copy()
        unsent.clear()
    if not amounts:
        return
    batch = client().pipeline()
    for (name, label, part), amount in amounts.items():
        batch.hincrbyfloat(f"metrics:{name}", json.dumps([label, part]), amount)
    try:
        batch.execute()
    except redis.RedisError:
        logger.warning("Lost some samples of the metrics")  # An answer matters more than its statistics.


@dataclass(frozen=True)
class Metric:
    name: str
    description: str
    label: str

    def totals(self) -> dict[tuple[str, str], float]:
        """By the label's value and the part: "sum", or the number of a histogram's bucket."""
        send()
        stored = cast(dict[bytes, bytes], client().hgetall(f"metrics:{self.name}"))
        return {tuple(json.loads(field)): float(total) for field, total in stored.items()}

    def _add(self, label: str, amounts: dict[str, float]) -> None:
        with unsent_lock:
            if not unsent:
                timer = threading.Timer(SEND_SECONDS, send)
                timer.daemon = True
                timer.start()
            for part, amount in amounts.items():
                unsent[self.name, label, part] += amount


class Counter(Metric):
    def add(self, label: str, amount: float = 1) -> None:
        self._add(label, {"sum": amount})


@dataclass(frozen=True)
class Histogram(Metric):
    bounds: tuple[float, ...]

    def observe(self, label: str, value: float) -> None:
        self._add(label, {"sum": value, str(bisect_left(self.bounds, value)): 1})

    @contextmanager
    def time(self, label: str) -> Iterator[None]:
        started = time.perf_counter()
        yield
        self.observe(label, time.perf_counter() - started)


STAGE_SECONDS = Histogram(
    "tutor_stage_seconds",
    "Time taken by each stage of answering a question.",
    "stage",
    (0.002, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1, 2, 5, 10, 30, 60),
)
INGEST_SECONDS = Histogram(
    "tutor_ingest_seconds",
    "Time from an upload until it is searchable, or has failed.",
    "status",
    (1, 2, 5, 10, 30, 60, 120, 300, 900, 3600),
)
QUESTIONS = Counter("tutor_questions", "Questions, by how they ended.", "outcome")
SEARCHES = Counter("tutor_searches", "Searches that a person waited for: reranked, shed, refused or failed.", "outcome")
ANSWER_CACHE = Counter("tutor_answer_cache", "Looks for an earlier answer to the same prompt: hit or miss.", "outcome")
TOKENS = Counter("tutor_model_tokens", "Tokens billed: input, output, cache_read and cache_write.", "kind")
COST = Counter("tutor_model_cost_dollars", "What calls to language models cost.", "model")

ALL = (STAGE_SECONDS, INGEST_SECONDS, QUESTIONS, SEARCHES, ANSWER_CACHE, TOKENS, COST)
