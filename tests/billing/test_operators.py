import re
from datetime import timedelta
from io import StringIO

import pytest
from django.core import checks
from django.core.management import call_command
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from billing import quotas
from billing.models import Account, Notice, Plan, Review
from billing.prices import Usage
from tenants.context import enter
from tests.billing.spending import buy_pack, reserve, set_account, start_checkout, usage
from tests.cast import ROOT_HOST
from tutor.operators.site import site

EMAIL = "op@example.org"


def create_operator(*options):
    with enter(None):
        call_command("create_operator", EMAIL, *options, stdout=(printed := StringIO()))
    return printed.getvalue().rpartition(" ")[2].strip()


def sign_in(email, password):
    client = Client(headers={"host": ROOT_HOST})
    client.post("/admin/login/", {"username": email, "password": password})
    return client


@pytest.fixture
def operator(database):
    return sign_in(EMAIL, create_operator())


def test_only_operators_get_in_and_only_on_the_root_host(school):
    password = create_operator()
    school.owner.set_password(password)
    school.owner.save()
    with_owner_s_cookie = Client(headers={"host": ROOT_HOST})
    with_owner_s_cookie.cookies = school.client(school.owner).cookies
    operator = sign_in(EMAIL.upper(), password)
    on_school_s_host = school.client()
    on_school_s_host.cookies = operator.cookies

    assert operator.get("/admin/").status_code == 200
    assert sign_in(school.owner.email, password).get("/admin/").status_code == 302
    assert with_owner_s_cookie.get("/admin/").status_code == 302
    assert school.client(school.owner).get("/admin/").status_code == 404
    create_operator("--disable")
    assert operator.get("/admin/").status_code == 302
    assert on_school_s_host.get("/usage").status_code == 302


def test_a_bookmarked_page_leads_to_the_sign_in_form_and_back(database):
    browser, page = Client(headers={"host": ROOT_HOST}), "/admin/billing/plan/trial/change/"
    form = browser.get(page).url

    assert browser.post(form, {"username": EMAIL, "password": create_operator()}).url == page


def test_repeated_wrong_passwords_lock_the_form(database):
    password = create_operator()
    for _ in range(5):
        sign_in(EMAIL, "wrong")

    assert sign_in(EMAIL, password).get("/admin/").status_code == 302


def test_the_admin_shows_cost_savings_and_margin_and_no_content(operator, school, stripe, customer):
    stripe.subscribe(customer, stripe.price("class"))
    stripe.refund(buy_pack(stripe, school), 1300)
    stripe.deliver()
    quotas.settle(reserve(school), Usage(output_tokens=100_000, cache_read_tokens=1_000_000))

    pages = {model: operator.get(f"/admin/billing/{model._meta.model_name}/").text for model in site._registry}

    assert re.findall(r"\$[\d.]+", pages[Account])[:4] == ["$1.20", "$1.80", "$75.00", "$73.80"]
    assert "$13.00 of the charge" in "".join(pages.values())
    assert not any(re.search(r"<style|\sstyle=", page) for page in pages.values())
    assert not any(school.course.title in page or school.instructor.email in page for page in pages.values())


def test_the_list_of_organizations_takes_no_query_for_each(operator, school, other_school, stripe):
    def queries():
        with CaptureQueriesContext(connection) as made:
            operator.get("/admin/billing/account/")
        return len(made)

    queries()
    before = queries()
    Account.objects.update(trial_ends_at=timezone.now() + timedelta(days=1))

    assert queries() == before


def test_reading_stripe_takes_no_query_for_each_pack_and_refunds_are_dealt_with_together(
    operator, school, stripe, customer
):
    def act(model, action, **which):
        chosen = list(model.objects.filter(**which).values_list("pk", flat=True))
        with CaptureQueriesContext(connection) as made:
            operator.post(f"/admin/billing/{model._meta.model_name}/", {"action": action, "_selected_action": chosen})
        return len(made)

    def queries(packs):
        for charge in [buy_pack(stripe, school) for _ in range(packs)]:
            stripe.refund(charge, charge["amount"] // 2)
        stripe.take_events()
        return act(Account, "read_from_stripe", stripe_customer=customer), act(Review, "mark_dealt_with")

    queries(0)
    assert queries(1) == queries(2)
    assert Account.objects.get(organization=school.organization).pack_questions == 1500
    assert [review.is_dealt_with for review in Review.objects.all()] == [True] * 3


def test_reading_stripe_takes_no_query_for_each_new_pack_or_dispute(operator, school, stripe, customer):
    def queries(packs):
        for _ in range(packs):
            stripe.dispute(stripe.pay(start_checkout(stripe, school, "pack", pack="thousand")))
        stripe.take_events()
        chosen = {"action": "read_from_stripe", "_selected_action": [school.organization.id]}
        with CaptureQueriesContext(connection) as made:
            operator.post("/admin/billing/account/", chosen)
        return len(made)

    queries(1)
    assert queries(1) == queries(3)
    account = Account.objects.get(organization=school.organization)
    assert (account.purchases.count(), account.pack_questions) == (5, 0)
    assert Review.objects.count() == Notice.objects.filter(subject="A payment is disputed").count() == 5


def test_reading_stripe_says_what_became_of_each_organization(operator, school, other_school, stripe, customer):
    def told(organization):
        chosen = {"action": "read_from_stripe", "_selected_action": [organization.id]}
        operator.get("/admin/billing/account/")
        page = operator.post("/admin/billing/account/", chosen, follow=True)
        return [str(message) for message in page.context["messages"]]

    paying, other = school.organization, other_school.organization
    assert told(paying) == [f"{paying.name} now matches Stripe."]
    assert told(other) == [f"{other.name} has no Stripe customer, so nothing was read."]
    stripe.is_down = True
    assert told(paying) == [
        f"Stopped at {paying.name}. The payment service could not be used just now (APIError). Try again in a moment."
    ]


def test_an_operator_grants_a_plan_until_a_date(operator, school, stripe):
    set_account(school, trial_ends_at=timezone.now())
    address = f"/admin/billing/account/{school.organization.id}/change/"
    form = {
        "granted_plan": "department",
        "granted_revenue": "200",
        "purchases-TOTAL_FORMS": 0,
        "purchases-INITIAL_FORMS": 0,
    }

    assert "needs both a plan and a last day" in operator.post(address, form).text
    operator.post(address, form | {"granted_until": timezone.now().date() + timedelta(days=90)})

    assert (usage(school)["standing"], usage(school)["questions"]["limit"]) == ("granted", 8000)


def test_an_organization_s_page_says_whether_its_payment_was_charged_back(operator, school):
    for is_disputed, word in ((False, "No"), (True, "Yes")):
        set_account(school, is_disputed=is_disputed)
        page = operator.get(f"/admin/billing/account/{school.organization.id}/change/").text
        assert re.search(r"charged back:</label>\s*<div[^>]*>(\w+)", page)[1] == word


def test_saving_a_pack_publishes_it(operator, stripe):
    operator.post("/admin/billing/pack/add/", {"slug": "small", "questions": 100, "budget": "2", "price": "5"})

    assert [price["unit_amount"] for price in stripe.all("price", metadata={"pack": "small"})] == [500]


def test_no_more_plans_go_on_sale_than_the_portal_can_offer(operator):
    fields = {"name": "Plan", "monthly_questions": 10, "monthly_budget": 1, "monthly_price": 5}
    Plan.objects.bulk_create(Plan(slug=f"plan-{number}", **fields) for number in range(7))

    assert "at most 10 plans" in operator.post("/admin/billing/plan/add/", fields | {"slug": "more"}).text
    assert operator.post("/admin/billing/plan/plan-0/change/", fields).status_code == 302


@pytest.mark.parametrize(
    ("webhook_secret", "mail", "hint"),
    [("whsec_1", False, "EMAIL_URL"), ("", True, "TUTOR_STRIPE_WEBHOOK_SECRET"), ("whsec_1", True, None)],
)
def test_the_operator_is_told_what_billing_still_lacks(settings, webhook_secret, mail, hint):
    settings.TUTOR_STRIPE_SECRET_KEY, settings.TUTOR_STRIPE_WEBHOOK_SECRET = "sk_test_1", webhook_secret
    settings.BILLING_ON, settings.EMAIL_ENABLED = bool(webhook_secret), mail

    warnings = [found for found in checks.run_checks(tags=[checks.Tags.security]) if found.id.startswith("billing.")]

    assert [hint in warning.hint for warning in warnings] == ([True] if hint else [])
