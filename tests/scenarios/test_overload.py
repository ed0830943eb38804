"""Past capacity: reranking goes first, then questions are refused, and nothing is charged for those."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from billing.ledger.models import Reservation
from tenants.metrics import SEARCHES
from tests.documents import add_document
from tests.live import wait_for
from tutor.chat.models import Message
from tutor.site import admission
from tutor.site.admission import BURST_SECONDS, Gate

KILN = "The bisque firing reaches 1000 degrees and takes nine hours. Glazes are applied only after it."


class Clock:
    now = 0.0

    def __call__(self):
        return self.now


@pytest.fixture
def gate(monkeypatch):
    """Its one slot is taken."""
    gate = Gate(1, Clock())
    gate.join("somebody")
    monkeypatch.setattr(admission, "gate", gate)
    return gate


def ask_after_waiting(school, gate, seconds, query):
    api = school.api(school.learner)
    with ThreadPoolExecutor(1) as pool:
        asked = pool.submit(api.post, "/api/v1/query", {"course_id": school.course.id, "query": query})
        wait_for(lambda: gate.lines or asked.done())
        gate.clock.now += seconds
        gate.leave()
        return asked.result()


def test_a_burst_waits_and_organizations_take_turns(gate):
    flood, single = [gate.join("north") for _ in range(3)], gate.join("south")
    gate.clock.now = BURST_SECONDS - 1
    gate.leave()
    gate.leave()
    assert [waiter.admitted for waiter in (*flood, single)] == [True, False, False, True]
    assert not flood[1].called.is_set()


def test_a_standing_queue_is_dropped_and_the_next_burst_waits_again(gate):
    stale = [gate.join("north") for _ in range(3)]
    gate.clock.now = BURST_SECONDS + 1
    fresh = gate.join("north")
    gate.leave()
    assert [(waiter.called.is_set(), waiter.admitted) for waiter in stale] == [(True, False)] * 3
    assert fresh.admitted
    later = gate.join("north")
    gate.clock.now += 5
    gate.leave()
    assert later.admitted


@pytest.mark.parametrize(
    ("query", "outcome"), [("How hot is the bisque firing?", "quoted"), ("Who won the World Cup?", "refused")]
)
def test_after_a_wait_reranking_is_shed_and_the_floor_holds(school, gate, query, outcome):
    add_document(school, "kiln.md", KILN)
    shed = SEARCHES.totals().get(("shed", "sum"), 0)
    assert ask_after_waiting(school, gate, 2, query).json()["outcome"] == outcome
    assert SEARCHES.totals()["shed", "sum"] == shed + 1


def test_an_overloaded_server_says_when_to_return_and_charges_nothing(school, gate, anthropic):
    add_document(school, "kiln.md", KILN)
    response = ask_after_waiting(school, gate, BURST_SECONDS + 1, "How hot is the bisque firing?")
    assert (response.status_code, response.json()["code"], response["Retry-After"]) == (503, "overloaded", "2")
    assert (anthropic.calls, Reservation.objects.count(), Message.objects.count(), gate.free) == ([], 0, 0, 1)
