"""Ways for a test to use up quota, pay, and let time pass."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from datetime import timedelta
from decimal import Decimal
from unittest import mock

from django.db import connection
from django.utils import timezone

from billing import quotas
from billing.models import Account
from billing.prices import Usage, language_model
from billing.terms import account_of
from tenants import chores
from tenants.context import enter

MODEL = "claude-sonnet-5-5"
# One cent at that model's prices.
A_CENT = Usage(input_tokens=2500, output_tokens=500)


def reserve(school, member=None, **options):
    usual = {"purpose": "answer", "is_question": True, "worst_case": Decimal("0.05"), "timeout": 60}
    usual["model"] = language_model(MODEL)
    return quotas.reserve(member or school.instructor, school.course.id, **usual | options)


def ask(school, times=1, member=None):
    for _ in range(times):
        quotas.settle(reserve(school, member), A_CENT)


def usage(school):
    response = school.api(school.owner).get("/api/v1/usage")
    assert response.status_code == 200
    return response.json()


def set_account(school, **fields):
    Account.objects.filter(pk=account_of(school.organization).pk).update(**fields)


def start_checkout(stripe, school, what, **choice):
    response = school.api(school.owner).post(f"/api/v1/billing/{what}", choice)
    assert response.status_code == 200, response.json()
    return stripe.session_at(response.json()["url"])


def buy_pack(stripe, school):
    """Returns its charge."""
    charge = stripe.pay(start_checkout(stripe, school, "pack", pack="thousand"))
    stripe.deliver()
    return charge


@contextmanager
def later(**how_much):
    with mock.patch.object(timezone, "now", return_value=timezone.now() + timedelta(**how_much)):
        yield


def run_chores(seconds_ahead=30):
    """Twice, as one chore may schedule another."""
    for _ in range(2):
        chores.run_due(timezone.now() + timedelta(seconds=seconds_ahead))


def at_once(school, function, times):
    def inside(number):
        try:
            with enter(school.organization):
                return function(number)
        finally:
            connection.close()

    with ThreadPoolExecutor(12) as pool:
        return list(pool.map(inside, range(times)))
