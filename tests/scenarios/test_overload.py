"""Past capacity: reranking goes first, then questions are refused, and nothing is charged for those."""

import asyncio
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest
from django.urls import reverse

from billing.ledger.models import Reservation
from tenants.metrics import SEARCHES
from tests.documents import add_document
from tests.live import wait_for
from tutor.chat.models import Message
from tutor.site.admission import BURST_SECONDS, MOST_AHEAD, Gate
from tutor.site.asgi import application
from tutor.site.handler import SEARCHING

KILN = "The bisque firing reaches 1000 degrees and takes nine hours. Glazes are applied only after it."


class Clock:
    now = 0.0

    def __call__(self):
        return self.now


@pytest.fixture
def gate(monkeypatch):
    """It has no slot until `call_next` gives it one."""
    monkeypatch.setattr(application, "gate", Gate(0, Clock()))
    return application.gate


def ask_after_waiting(school, server, gate, seconds, query):
    body = {"course_id": str(school.course.id), "query": query}
    headers = {"Authorization": f"Bearer {school.key(school.learner)}"}
    with ThreadPoolExecutor(1) as pool:
        asked = pool.submit(httpx.post, f"{server}/api/v1/query", json=body, headers=headers, timeout=120)
        [turn] = wait_for(lambda: gate.lines.get("north"), seconds=30)
        gate.clock.now += seconds
        turn.admitted.get_loop().call_soon_threadsafe(gate.call_next)
        return asked.result()


def test_a_burst_waits_and_organizations_take_turns(gate):
    async def burst():
        gone, *flood = [gate.join("north") for _ in range(4)]
        single = gate.join("south")
        gone.admitted.cancel()
        gate.clock.now = BURST_SECONDS - 1
        gate.call_next()
        flood[0].end()
        return [turn.admitted.done() and turn.admitted.result() for turn in (*flood, single)]

    assert (asyncio.run(burst()), gate.waiting) == ([True, False, False, True], 2)


def test_a_question_that_could_not_start_in_time_is_refused_at_once_and_other_organizations_still_wait(gate):
    async def flood():
        turns = [*(gate.join("north") for _ in range(5 * MOST_AHEAD)), gate.join("south")]
        return [turn.admitted.done() and not turn.admitted.result() for turn in turns]

    assert asyncio.run(flood()) == [False] * MOST_AHEAD + [True] * 4 * MOST_AHEAD + [False]


def test_a_standing_queue_is_dropped_and_the_next_burst_waits_again(gate):
    async def overload():
        stale = [gate.join("north") for _ in range(2)]
        gate.clock.now = BURST_SECONDS + 1
        fresh = gate.join("north")
        gate.call_next()
        later = gate.join("north")
        gate.clock.now += 5
        fresh.end()
        return [turn.admitted.result() for turn in (*stale, fresh, later)]

    assert asyncio.run(overload()) == [False, False, True, True]


def test_a_queue_that_keeps_up_is_no_overload_though_it_never_empties(gate):
    async def steady():
        turns = [gate.join("north")]
        for _ in range(int(BURST_SECONDS) * 8):
            turns.append(gate.join("north"))
            gate.clock.now += 0.2
            gate.call_next()
        gate.clock.now += 5
        gate.call_next()
        return {turn.admitted.result() for turn in turns}

    assert asyncio.run(steady()) == {True}


def test_an_overload_lasts_until_the_queue_is_empty(gate):
    async def overload():
        stale = gate.join("north")
        gate.clock.now = BURST_SECONDS + 1
        *prompt, last = [gate.join("north") for _ in range(3)]
        gate.call_next()
        gate.call_next()
        gate.clock.now += 5
        gate.call_next()
        return [turn.admitted.result() for turn in (stale, *prompt, last)]

    assert asyncio.run(overload()) == [False, True, True, False]


def test_the_chat_page_takes_turns_too(school):
    assert SEARCHING.fullmatch(reverse("chat:ask", args=[school.course.id]))


@pytest.mark.parametrize(
    ("query", "outcome"), [("How hot is the bisque firing?", "quoted"), ("Who won the World Cup?", "refused")]
)
def test_after_a_wait_reranking_is_shed_and_the_floor_holds(school, server, gate, query, outcome):
    add_document(school, "kiln.md", KILN)
    shed = SEARCHES.totals().get(("shed", "sum"), 0)
    assert ask_after_waiting(school, server, gate, 2, query).json()["outcome"] == outcome
    assert (SEARCHES.totals()["shed", "sum"], gate.free) == (shed + 1, 1)


def test_an_overloaded_server_says_when_to_return_and_charges_nothing(school, server, gate, anthropic):
    add_document(school, "kiln.md", KILN)
    response = ask_after_waiting(school, server, gate, BURST_SECONDS + 1, "How hot is the bisque firing?")
    assert (response.status_code, response.json()["code"], response.headers["Retry-After"]) == (503, "overloaded", "2")
    assert (anthropic.calls, Reservation.objects.count(), Message.objects.count(), gate.free) == ([], 0, 0, 1)
