"""Streamed questions that arrive at a fixed rate, however slowly they are answered, as a class's would."""

import asyncio
import json
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import count
from typing import Any

import aiohttp

from benchmarks.campus import School

PATIENCE_SECONDS = 90


@dataclass
class Asking:
    school: School
    question: str
    sent: float = 0
    first_text: float | None = None
    ended: float = 0
    status: int | None = None  # None if no reply began.
    headers: dict[str, str] = field(default_factory=dict)
    body: dict[str, Any] = field(default_factory=dict)  # The last event, or the problem document.

    @property
    def outcome(self) -> str:
        return self.body.get("outcome") or self.body.get("code") or "no reply"

    @property
    def cites_a_stranger(self) -> bool:
        return any(not cited["source"].startswith(f"{self.school.slug} ") for cited in self.body.get("citations", []))


def distinct(schools: Sequence[School], questions: Sequence[str]) -> Iterator[Asking]:
    """No organization is asked the same thing twice before it has been asked everything."""
    for number in count():
        turn, place = divmod(number, len(schools))
        yield Asking(schools[place], questions[(turn + place * len(questions) // len(schools)) % len(questions)])


async def ask(session: aiohttp.ClientSession, asking: Asking) -> Asking:
    body = {"course_id": asking.school.course_id, "query": asking.question, "stream": True}
    asking.sent, received = time.monotonic(), bytearray()
    try:
        async with session.post(
            "/api/v1/query", json=body, headers={"Authorization": f"Bearer {asking.school.key}"}
        ) as response:
            asking.status, asking.headers = response.status, {k.lower(): v for k, v in response.headers.items()}
            async for piece in response.content.iter_any():
                received += piece
                if asking.first_text is None and b"event: delta" in received:
                    asking.first_text = time.monotonic() - asking.sent
        asking.body = json.loads(received.rpartition(b"\ndata: ")[2])
    except (aiohttp.ClientError, TimeoutError, json.JSONDecodeError):
        pass  # It has no body, which is how it is counted.
    asking.ended = time.monotonic()
    return asking


async def arrivals(url: str, askings: Iterator[Asking], rate: float, seconds: float) -> list[Asking]:
    connector, timeout = aiohttp.TCPConnector(limit=0), aiohttp.ClientTimeout(PATIENCE_SECONDS)
    async with aiohttp.ClientSession(url, connector=connector, timeout=timeout) as session:
        started, tasks = time.monotonic(), []
        for number in range(round(rate * seconds)):
            await asyncio.sleep(started + number / rate - time.monotonic())
            tasks.append(asyncio.create_task(ask(session, next(askings))))
        return await asyncio.gather(*tasks)


def most_at_once(askings: Sequence[Asking]) -> int:
    """Answers between their first text and their end."""
    spans = [(one.sent + one.first_text, one.ended) for one in askings if one.first_text is not None]
    return max((sum(start <= moment < end for start, end in spans) for moment, _ in spans), default=0)
