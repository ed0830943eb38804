"""Streamed questions that arrive at a fixed rate, however slowly they are answered, as a class's would."""

import asyncio
import json
import re
import secrets
import time
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from itertools import count
from typing import Any

import aiohttp

from benchmarks.campus import School

PATIENCE_SECONDS = 90
CSRF_TOKEN = secrets.token_hex(16)
FIRST_TEXT = re.compile(rb"event: (?:delta|html|done)")
OUTCOME_ON_PAGE = re.compile(r'<article class="turn (\w+)')


@dataclass
class Asking:
    school: School
    question: str
    on_page: bool = False
    sent: float = 0
    first_text: float | None = None
    ended: float = 0
    status: int | None = None  # None if no reply began.
    headers: dict[str, str] = field(default_factory=dict)
    body: dict[str, Any] = field(default_factory=dict)  # The last event, or the problem document.

    @property
    def outcome(self) -> str:
        if shown := OUTCOME_ON_PAGE.search(self.body.get("html", "")):
            return shown[1]
        return self.body.get("outcome") or self.body.get("code") or "no reply"

    @property
    def cites_a_stranger(self) -> bool:
        if self.on_page:
            return bool(set(re.findall(r"school-\d+", self.body.get("html", ""))) - {self.school.slug})
        return any(not cited["source"].startswith(f"{self.school.slug} ") for cited in self.body.get("citations", []))


def distinct(schools: Sequence[School], questions: Sequence[str]) -> Iterator[Asking]:
    """No organization is asked the same thing twice before it has been asked everything."""
    for number in count():
        turn, place = divmod(number, len(schools))
        yield Asking(schools[place], questions[(turn + place * len(questions) // len(schools)) % len(questions)])


def as_a_program_asks(asking: Asking) -> dict[str, Any]:
    body = {"course_id": asking.school.course_id, "query": asking.question, "stream": True}
    return {"url": "/api/v1/query", "json": body, "headers": {"Authorization": f"Bearer {asking.school.key}"}}


def as_the_page_asks(asking: Asking) -> dict[str, Any]:
    school = asking.school
    headers = {"Host": f"{school.slug}.localhost", "X-Requested-With": "fetch", "X-CSRFToken": CSRF_TOKEN}
    headers["Cookie"] = f"sessionid={school.session}; csrftoken={CSRF_TOKEN}"
    return {"url": f"/courses/{school.course_id}/ask", "data": {"question": asking.question}, "headers": headers}


async def ask(session: aiohttp.ClientSession, asking: Asking) -> Asking:
    asking.sent, received = time.monotonic(), bytearray()
    try:
        async with session.post(**(as_the_page_asks if asking.on_page else as_a_program_asks)(asking)) as response:
            asking.status, asking.headers = response.status, {k.lower(): v for k, v in response.headers.items()}
            async for piece in response.content.iter_any():
                received += piece
                if asking.first_text is None and FIRST_TEXT.search(received):
                    asking.first_text = time.monotonic() - asking.sent
        asking.body = json.loads(received.rpartition(b"\ndata: ")[2])
    except (aiohttp.ClientError, TimeoutError, json.JSONDecodeError):
        pass  # It has no body, which is how it is counted.
    asking.ended = time.monotonic()
    return asking


async def arrivals(url: str, askings: Iterator[Asking], rate: float, seconds: float) -> list[Asking]:
    connector, timeout = aiohttp.TCPConnector(limit=0), aiohttp.ClientTimeout(PATIENCE_SECONDS)
    async with aiohttp.ClientSession(
        url, connector=connector, timeout=timeout, cookie_jar=aiohttp.DummyCookieJar()
    ) as session:
        started, tasks = time.monotonic(), []
        for number in range(round(rate * seconds)):
            await asyncio.sleep(started + number / rate - time.monotonic())
            tasks.append(asyncio.create_task(ask(session, next(askings))))
        return await asyncio.gather(*tasks)


def most_open(askings: Sequence[Asking]) -> int:
    """Requests between being sent and their end, whether they still wait for their turn or not."""
    return most_overlapping([(one.sent, one.ended) for one in askings])


def most_streaming(askings: Sequence[Asking]) -> int:
    """Answers between their first text and their end."""
    return most_overlapping([(one.sent + one.first_text, one.ended) for one in askings if one.first_text is not None])


def most_overlapping(spans: Sequence[tuple[float, float]]) -> int:
    return max((sum(start <= moment < end for start, end in spans) for moment, _ in spans), default=0)
