import pytest

from billing.limits import set_by_hand
from billing.payments.catalogue import publish
from tests.fakes.stripe.server import KEY, WEBHOOK_SECRET, FakeStripe, Server


@pytest.fixture(scope="session")
def stripe_server():
    with Server() as server, server.http:
        yield server
        server.shutdown()


@pytest.fixture
def stripe(stripe_server, server, settings):
    """Turns billing on, against an empty Stripe account whose webhooks go to the running server."""
    stripe_server.fake = FakeStripe(stripe_server.url, f"{server}/billing/webhook", stripe_server.http)
    settings.TUTOR_STRIPE_SECRET_KEY = KEY
    settings.TUTOR_STRIPE_WEBHOOK_SECRET = WEBHOOK_SECRET
    settings.TUTOR_STRIPE_API_BASE = stripe_server.url
    settings.BILLING_ON = True
    return stripe_server.fake


@pytest.fixture
def customer(stripe, school):
    """The id of the school's customer, in an account that has the plans' prices."""
    publish()
    set_by_hand(stripe_customer=stripe.add("customer", "cus")["id"])
    return stripe.all("customer")[0]["id"]
