"""What the root host's routes are sent: sign-up, the operator's pages, Stripe's webhook and the probes."""

import json
from collections.abc import Callable
from functools import partial
from typing import Any

import lxml.html
from django.conf import settings
from django.contrib.auth import SESSION_KEY
from django.core.cache import cache
from django.test import Client, override_settings

from accounts.models import Member, Role
from benchmarks.interfaces.routes import Call, Refused, Table, route_costs
from benchmarks.interfaces.signing_in import HASHED, NEW_PASSWORD
from benchmarks.interfaces.timing import Cost
from billing.models import Account, LanguageModel, Pack, Plan, Review, StripeEvent
from tests.accounts.steps import PASSWORD
from tests.cast import ROOT_HOST, School
from tests.fakes.stripe.server import FakeStripe, signature_of
from tests.scenarios.test_outsiders import Route, routes
from tutor.operations.probes import PROBES
from tutor.operators.site import site
from tutor.organizations.signup.trials import Application, token_for

OPERATOR, METRICS_TOKEN = "operator@example.org", "watching"
NEW_PASSWORD_FORM = {"old_password": PASSWORD} | {f"new_{name}": value for name, value in NEW_PASSWORD.items()}
SAVED = Call(ends="302 /admin/billing/")
CLOSED = Call(ends="403")


def costs(school: School, stripe: FakeStripe, wanted: str) -> dict[str, Cost | Refused]:
    """The API is served here too, and is timed with the organization's routes."""
    operator = browser()
    operator.force_login(Member.objects.get_or_create(email=OPERATOR, role=Role.OPERATOR, password=HASHED)[0])
    api = [route for route in routes() if route.is_api]
    own = [route for route in routes(settings.PUBLIC_SCHEMA_URLCONF) if route not in api]
    own += [Route(path, ("get",)) for path in PROBES]
    special = of_signing_up() | of_the_webhook(school, stripe) | of_the_admin() | of_each_model(school, operator)
    special[" /metrics$"] = Call(headers={"authorization": f"Bearer {METRICS_TOKEN}"})
    with override_settings(EMAIL_ENABLED=True, METRICS_TOKEN=METRICS_TOKEN):
        found = route_costs(own, Call(), special, lambda route: [operator], wanted)
        return {f"{name} (root host)": cost for name, cost in found}


def browser() -> Client:
    return Client(headers={"host": ROOT_HOST})


def of_signing_up() -> Table:
    application = Application("East School", "east", "ada@east.example")
    link = Call(path={"token": token_for(application)})
    return {
        r"^POST /signup$": Call(vars(application), before=cache.clear, shows=b"Check your email"),
        r"^GET /signup/": link,
        r"^POST /signup/": link | Call(ends=f"302 http://east.{ROOT_HOST}/"),
    }


def of_the_webhook(school: School, stripe: FakeStripe) -> Table:
    customer = Account.objects.get(organization=school.organization).stripe_customer

    def news_of(change: Callable[[], object]) -> Call:
        change()
        event = stripe.take_events()[-1]
        return Call(
            json=json.dumps(event),
            headers={"stripe-signature": signature_of(json.dumps(event))},
            proof=lambda reply: StripeEvent.objects.filter(id=event["id"]).exists(),
        )

    return {
        r" /billing/webhook$": {
            "of a refund": news_of(lambda: stripe.refund(stripe.all("charge", customer=customer)[0], 100)),
            "of a subscription": news_of(lambda: stripe.subscribe(customer, stripe.price("department"))),
        }
    }


def of_the_admin() -> Table:
    outside = Call({"username": OPERATOR, "password": PASSWORD}, client=browser())
    return {
        r" /admin$": Call(ends="302 /admin/$"),
        r"^GET /admin/login/": outside,
        r"^POST /admin/login/": outside | Call(proof=lambda reply: SESSION_KEY in reply.client.session),
        r"^POST /admin/password_change/$": Call(NEW_PASSWORD_FORM, ends="302 .*/done/"),
        r"<app_label>": Call(path={"app_label": "billing"}),
        # Django's admin always has these three. No field searches as one types, and no row has a page on the site.
        r"/autocomplete/": CLOSED,
        r" /admin/r/": Call(path={"content_type_id": 1, "object_id": 1}, ends="404"),
        r"<url>": Call(path={"url": "nothing"}, ends="404"),
    }


def of_each_model(school: School, operator: Client) -> Table:
    """Forms are sent as the page has filled them in. What a model's admin does not allow has to be refused."""
    account = Account.objects.get(organization=school.organization)
    unused = LanguageModel.objects.filter(plan=None).first()
    prices = {field.name: 1 for field in LanguageModel._meta.fields if field.name.endswith("_price")}
    added = {
        Plan: {"slug": "new", "name": "New", "monthly_questions": 10, "monthly_budget": 1},
        Pack: {"slug": "new", "questions": 100, "budget": 2},
        LanguageModel: {"id": "new", **prices},
    }
    changed = {
        Account: {"monthly_questions": 5000},
        Plan: {"monthly_questions": 5000},
        Pack: {"budget": 9},
        LanguageModel: prices,
        Review: {"is_dealt_with": "on"},
    }
    on_the_list = {
        Account: {"action": "read_from_stripe", "_selected_action": account.pk},
        LanguageModel: {"action": "delete_selected", "_selected_action": unused.pk, "post": "yes"},
        Review: {"action": "mark_dealt_with", "_selected_action": list(Review.objects.values_list("pk", flat=True))},
    }

    def filled_in(path: str, changes: dict[str, Any]) -> Call:
        [form] = lxml.html.fromstring(operator.get(path).text).xpath("//main//form[@method='post']")
        return Call(dict(form.form_values()) | changes) | SAVED

    def submitted(path: str, changes: dict[str, Any] | None, otherwise: Call = CLOSED) -> Call:
        return Call(before=partial(filled_in, path, changes)) if changes else otherwise

    table: Table = {}
    for model in site._registry:
        row = {Account: account, LanguageModel: unused}.get(model) or model.objects.first()
        stem, on_row = f"/admin/billing/{model._meta.model_name}/", Call(path={"object_id": row.pk})
        deletion = Call({"post": "yes"}) if model is LanguageModel else CLOSED
        table |= {
            f"^POST {stem}$": submitted(stem, on_the_list.get(model), otherwise=Call()),
            f"^GET {stem}add/": Call() if model in added else CLOSED,
            f"^POST {stem}add/": submitted(f"{stem}add/", added.get(model)),
            f"^POST {stem}.*/change/": on_row | submitted(f"{stem}{row.pk}/change/", changed.get(model)),
            f"^POST {stem}.*/delete/": on_row | SAVED | deletion,
            f"^GET {stem}.*/delete/": on_row | deletion,
            f" {stem}<[^>]*>/$": on_row | Call(ends="302 .*/change/$"),
            f" {stem}.": on_row,
        }
    return table
