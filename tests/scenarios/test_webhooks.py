import json
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import datetime
from http import HTTPStatus

import pytest
import stripe as sdk
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from billing.limits import set_by_hand
from billing.models import Account, Purchase, StripeEvent
from billing.payments.client import StripeUnavailable, connect
from billing.tasks import reconcile
from billing.terms import current_terms
from tests.billing.spending import ask, later, set_account, start_checkout, usage
from tests.database import execute
from tests.fakes.stripe.server import WEBHOOK_SECRET
from tests.live import wait_for


@pytest.fixture
def paid_pack(stripe, school, customer):
    """The event, not yet sent."""
    stripe.pay(start_checkout(stripe, school, "pack", pack="thousand"))
    [event] = stripe.take_events()
    return event


def test_a_duplicate_webhook_grants_once(stripe, school, paid_pack):
    with ThreadPoolExecutor() as pool:
        replies = list(pool.map(stripe.send, [paid_pack, paid_pack, paid_pack | {"id": "evt_same_fact"}]))
    calls = len(stripe.requests)
    replies.append(stripe.send(paid_pack))

    assert [reply.status_code for reply in replies] == [200] * 4
    assert (usage(school)["pack_questions_left"], StripeEvent.objects.count()) == (1000, 2)
    assert len(stripe.requests) == calls


def test_an_event_that_fails_half_way_is_applied_on_redelivery(stripe, school, paid_pack):
    stripe.before_reply = lambda path: setattr(stripe, "is_down", True)
    assert stripe.send(paid_pack).status_code == HTTPStatus.SERVICE_UNAVAILABLE
    assert (Purchase.objects.count(), StripeEvent.objects.count()) == (0, 0)

    stripe.before_reply, stripe.is_down = lambda path: None, False

    assert stripe.send(paid_pack).status_code == 200
    assert usage(school)["pack_questions_left"] == 1000


def test_events_out_of_order_leave_the_current_status(stripe, school, customer):
    stripe.subscribe(customer, stripe.price("class"))
    created, _paid, updated = stripe.take_events()
    assert (created["data"]["object"]["status"], created["created"]) == ("incomplete", updated["created"])

    stripe.send(updated)
    stripe.send(created)

    assert (usage(school)["standing"], usage(school)["plan"]) == ("active", "class")


def test_a_slow_reading_cannot_overwrite_a_newer_one_and_holds_up_no_question(stripe, school, customer):
    subscription = stripe.subscribe(customer, stripe.price("class"))
    first = stripe.take_events()[-1]
    has_read, may_reply = threading.Event(), threading.Event()

    def stall(path):
        if not has_read.is_set():
            has_read.set()
            may_reply.wait(30)

    stripe.before_reply = stall
    with ThreadPoolExecutor() as pool:
        pool.submit(stripe.send, first)
        assert has_read.wait(30)
        ask(school)
        stripe.cancel(subscription)
        second = pool.submit(stripe.deliver)
        wait_for(lambda: second.done() or execute("SELECT 1 FROM pg_locks WHERE NOT granted"), seconds=30)
        may_reply.set()

    assert usage(school)["standing"] == "lapsed"


@settings(max_examples=8, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.randoms(use_true_random=False))
def test_any_order_and_any_repeats_end_in_the_same_state(stripe, school, customer, random):
    Account.objects.all().delete()
    buyer = stripe.add("customer", "cus")["id"]
    set_by_hand(stripe_customer=buyer)
    pack = start_checkout(stripe, school, "pack", pack="thousand")
    made = {}
    history = [
        lambda: made.update(old=stripe.subscribe(buyer, stripe.price("campus"))),
        lambda: made.update(charge=stripe.pay(pack)),
        lambda: stripe.renew(made["old"], paid=False),
        lambda: stripe.cancel(made["old"]),
        lambda: made.update(new=stripe.subscribe(buyer, stripe.price("class"))),
        lambda: stripe.refund(made["charge"], 1950),
        lambda: stripe.change_price(made["new"], stripe.price("department")),
    ]
    in_flight = []
    for step in history:
        step()
        for event in stripe.take_events():
            in_flight += [event, *random.choice([[], [], [event], [event | {"id": f"{event['id']}_again"}]])]
        random.shuffle(in_flight)
        for _ in range(len(in_flight) if step is history[-1] else random.randint(0, len(in_flight))):
            assert stripe.send(in_flight.pop()).status_code == 200

    terms = current_terms()
    assert (terms.standing, terms.plan.slug, terms.ends_at) == ("active", "department", None)
    assert (terms.account.subscription, terms.account.pack_questions) == (made["new"]["id"], 500)


def test_the_quota_window_comes_from_the_subscription_s_item(stripe, school, customer):
    start = stripe.now - 10 * 86_400
    [item] = stripe.subscribe(customer, stripe.price("class"), start=start)["items"]["data"]
    stripe.deliver()

    seen = usage(school)
    window = [datetime.fromisoformat(seen[name]).timestamp() for name in ("period_start", "renews_at")]
    assert window == [start, item["current_period_end"]]
    assert stripe.versions == {"2026-12-16.endive"}


def test_a_yearly_plan_renews_its_questions_every_month(stripe, school, customer):
    stripe.subscribe(customer, stripe.price("class", "year"), start=stripe.now - 86_400)
    stripe.deliver()
    ask(school)

    with later(days=26):
        assert usage(school)["questions"]["used"] == 1
    with later(days=31):
        assert usage(school)["questions"] == {"limit": 1500, "used": 0, "reserved": 0}


def test_reconciling_heals_lost_webhooks_past_a_customer_that_fails(stripe, school, other_school, customer, paid_pack):
    set_account(other_school, stripe_customer="cus_gone")
    subscription = stripe.subscribe(customer, stripe.price("class"))
    for _ in range(6):
        stripe.cancel(stripe.subscribe(customer, stripe.price("campus")))

    reconcile()
    assert usage(school)["questions"]["limit"] == 1500 + 1000

    stripe.cancel(subscription)
    with later(hours=7):
        reconcile()
    assert usage(school)["standing"] == "lapsed"


def test_a_bad_signature_or_body_gets_400_and_changes_nothing(stripe, school, paid_pack):
    body, sign, calls = json.dumps(paid_pack), sdk.WebhookSignature.generate_signature_header, len(stripe.requests)
    signatures = [
        sign(body, "whsec_other"),
        sign(f"{body} ", WEBHOOK_SECRET),
        sign(body, WEBHOOK_SECRET, timestamp=int(time.time()) - 400),
        "nonsense",
        f"t={int(time.time())},v1=é".encode("latin-1"),
    ]
    malformed = [
        {},
        [],
        None,
        paid_pack | {"id": 7},
        paid_pack | {"id": "evt\0"},
        paid_pack | {"data": {"object": "x"}},
    ]
    replies = [
        *(stripe.post(body, signature) for signature in signatures),
        *(stripe.send(event) for event in [*malformed, paid_pack | {"object": "v2.core.event"}]),
        stripe.post("{not json"),
        stripe.post(b"\xff\xfe", "t=1,v1=0"),
        stripe.http.post(stripe.webhook_url, content=body),
    ]

    assert {reply.status_code for reply in replies} == {400}
    assert not any(WEBHOOK_SECRET[-4:] in reply.text for reply in replies)
    assert (len(stripe.requests), StripeEvent.objects.count(), Purchase.objects.count()) == (calls, 0, 0)


def test_events_about_strangers_and_other_matters_are_acknowledged(stripe, school, customer):
    stripe.subscribe(stripe.add("customer", "cus")["id"], stripe.price("campus"))
    stripe.dispute(stripe.charge(None, 100))
    stripe.emit("customer.updated", stripe.get("customer", customer))

    stripe.deliver()

    assert (usage(school)["standing"], StripeEvent.objects.count()) == ("operator", 0)


def test_the_fake_refuses_a_parameter_that_stripe_has_dropped(stripe, customer):
    with pytest.raises(StripeUnavailable) as refusal, connect() as client:
        client.v1.checkout.sessions.create({"customer": customer, "payment_method_types": ["card"]})

    assert refusal.value.__cause__.code == "parameter_unknown"
