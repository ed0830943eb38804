from datetime import timedelta
from decimal import Decimal
from io import StringIO

import pytest
from django.core.management import call_command
from django.utils import timezone

from billing.models import Account, DailyUsage, Plan, Purchase, Review, StripeEvent
from billing.payments.checkout import close_account
from billing.payments.client import StripeUnavailable
from billing.quotas import QuotaExceeded
from billing.tasks import reconcile
from tests.billing.spending import ask, buy_pack, later, reserve, run_chores, set_account, start_checkout, usage


def standing(school):
    seen = usage(school)
    return seen["standing"], seen["plan"], seen["questions"]["limit"]


LAPSED = ("lapsed", None, 0)


@pytest.fixture
def subscription(stripe, customer):
    made = stripe.subscribe(customer, stripe.price("class"))
    stripe.deliver()
    return made


def test_the_command_publishes_once_and_replaces_a_changed_price(stripe):
    call_command("sync_stripe", stdout=StringIO())
    old = stripe.price("class")
    call_command("sync_stripe", stdout=StringIO())
    assert (len(stripe.all("product")), len(stripe.all("price"))) == (4, 7)

    Plan.objects.filter(slug="class").update(monthly_price=Decimal("59.99"), yearly_price=None, name="Classroom")
    call_command("sync_stripe", stdout=StringIO())

    new = stripe.price("class")
    assert (old["active"], new["unit_amount"]) == (False, 5999)
    assert stripe.get("product", new["product"])["name"] == "Course Tutor Classroom"
    [portal] = stripe.all("billing_portal.configuration")
    assert {"product": new["product"], "prices": [new["id"]]} in portal["features"]["subscription_update"]["products"]


@pytest.mark.parametrize(("interval", "cents"), [("month", 24_900), ("year", 249_000)])
def test_an_owner_goes_from_trial_to_a_paid_plan(stripe, school, interval, cents):
    set_account(school, trial_ends_at=timezone.now() + timedelta(days=14))
    ask(school)
    session = start_checkout(stripe, school, "subscribe", plan="department", interval=interval)
    school.client(school.owner).get("/billing/return")
    assert (session["amount_total"], standing(school)) == (cents, ("trial", "trial", 200))

    stripe.pay(session)
    stripe.deliver()

    assert standing(school) == ("active", "department", 8000)
    assert usage(school)["questions"]["used"] == 0


def test_checkout_charges_the_price_on_our_page_even_if_stripe_s_is_stale(stripe, school, customer):
    Plan.objects.filter(slug="class").update(monthly_price=39)

    assert start_checkout(stripe, school, "subscribe", plan="class")["amount_total"] == 3900


def test_two_checkouts_cannot_both_be_paid_and_a_subscriber_goes_to_the_portal(stripe, school):
    first, second = (start_checkout(stripe, school, "subscribe", plan="class") for _ in range(2))
    assert (first["status"], len(stripe.all("customer"))) == ("expired", 1)
    stripe.pay(second)

    third = school.client(school.owner).post("/billing/subscribe", {"plan": "campus", "interval": "month"})

    assert "/portal/" in third.url


@pytest.mark.parametrize(
    ("choice", "status"),
    [({"plan": "trial"}, 400), ({"plan": "gold"}, 404), ({"plan": "class", "interval": "week"}, 400)],
)
def test_only_what_is_on_sale_can_be_bought(stripe, school, choice, status):
    assert school.api(school.owner).post("/api/v1/billing/subscribe", choice).status_code == status
    assert stripe.requests == []


def test_a_trial_has_one_allowance_warns_and_lapses(stripe, school, settings, mailoutbox):
    settings.EMAIL_ENABLED = True
    set_account(school, trial_ends_at=timezone.now() + timedelta(days=45))
    ask(school)

    with later(days=43):
        reconcile()
        reconcile()
        run_chores()
        seen = usage(school)
    assert (seen["questions"]["used"], Decimal(seen["cost"]["limit"]), seen["renews_at"]) == (1, 5, None)
    assert [mail.subject for mail in mailoutbox] == ["Your trial ends soon"]
    with later(days=46):
        assert standing(school) == LAPSED


def test_changing_plan_changes_the_limit_and_keeps_the_month_s_count(stripe, school, subscription):
    ask(school, 2)
    for plan, limit in (("campus", 35_000), ("class", 1500)):
        stripe.change_price(subscription, stripe.price(plan))
        stripe.deliver()

        assert usage(school)["questions"] == {"limit": limit, "used": 2, "reserved": 0}
    assert "down to Class in mid-period" in Review.objects.get().text


def test_a_downgrade_at_the_period_s_end_starts_a_new_month_and_needs_no_review(stripe, school, customer):
    subscription = stripe.subscribe(customer, stripe.price("campus"))
    stripe.deliver()
    ask(school)

    with later(days=32):
        subscription["items"]["data"][0]["price"] = stripe.price("class")
        stripe.renew(subscription)
        stripe.deliver()

        assert usage(school)["questions"] == {"limit": 1500, "used": 0, "reserved": 0}
    assert not Review.objects.exists()


def test_questions_asked_before_a_late_renewal_count_in_the_new_period(stripe, school, subscription):
    ask(school, 2)
    with later(days=32):
        ask(school)
        stripe.renew(subscription)
        stripe.deliver()

        assert usage(school)["questions"] == {"limit": 1500, "used": 1, "reserved": 0}


def test_a_failed_payment_has_a_week_of_grace_that_repeats_do_not_extend(
    stripe, school, subscription, settings, mailoutbox
):
    settings.EMAIL_ENABLED = True
    with later(days=31):
        stripe.renew(subscription, paid=False)
        stripe.deliver()
    with later(days=37):
        stripe.invoice(subscription, "subscription_cycle", paid=False)
        stripe.deliver()
        run_chores()
        assert standing(school) == ("grace", "class", 1500)
        assert "Your last payment failed" in school.client(school.owner).get("/courses").text
    with later(days=39):
        assert standing(school) == LAPSED
        stripe.update(subscription, status="active")
        stripe.deliver()
        assert standing(school) == ("active", "class", 1500)
    assert [mail.subject for mail in mailoutbox] == ["Your payment failed"]


@pytest.mark.parametrize("field", ["cancel_at", "cancel_at_period_end"])
def test_a_cancellation_takes_effect_at_the_period_s_end_even_if_that_event_is_lost(
    stripe, school, subscription, field
):
    if field == "cancel_at":
        stripe.cancel_at_period_end(subscription)
    else:
        stripe.update(subscription, cancel_at_period_end=True)
    stripe.deliver()

    assert (standing(school), usage(school)["renews_at"]) == (("active", "class", 1500), None)
    with later(days=32):
        assert standing(school) == LAPSED


def test_only_running_statuses_give_access_and_an_unknown_one_is_flagged(stripe, school, subscription):
    for status in ("trialing", "unpaid", "paused", "frozen"):
        stripe.update(subscription, status=status)
        stripe.deliver()

        assert standing(school) == (("trial", "trial", 200) if status == "trialing" else LAPSED)
    assert "frozen" in Review.objects.get().text


def test_a_failed_attempt_after_cancelling_revives_nothing(stripe, school, customer, subscription):
    stripe.cancel(subscription)
    stripe.subscribe(customer, stripe.price("campus"), status="incomplete")
    stripe.deliver()

    assert standing(school) == LAPSED


def test_a_price_that_names_no_plan_gives_the_smallest_and_is_flagged(stripe, school, customer):
    stripe.subscribe(customer, stripe.add("price", "price", unit_amount=100, recurring={"interval": "month"}))
    stripe.deliver()

    assert standing(school) == ("active", "class", 1500)
    assert "names no plan" in Review.objects.get().text


def test_a_granted_plan_lasts_through_its_last_day(stripe, school):
    set_account(school, granted_plan="campus", granted_until=timezone.now().date() + timedelta(days=3))

    with later(days=3):
        assert standing(school) == ("granted", "campus", 35_000)
    with later(days=4):
        assert standing(school) == LAPSED


def test_owners_are_warned_once_before_a_grant_ends(stripe, school, settings, mailoutbox):
    settings.EMAIL_ENABLED = True
    set_account(school, granted_plan="campus", granted_until=timezone.now().date() + timedelta(days=20))
    mailed = []
    for days in (0, 8, 9):
        with later(days=days):
            reconcile()
            run_chores()
        mailed.append([mail.subject for mail in mailoutbox])

    assert mailed == [[], ["Your plan ends soon"], ["Your plan ends soon"]]


def test_without_stripe_keys_nobody_lapses(school):
    set_account(school, trial_ends_at=timezone.now(), status="canceled")

    assert standing(school) == ("operator", None, 100_000)


def test_a_lapsed_organization_reads_but_neither_asks_nor_adds(stripe, school, subscription):
    buy_pack(stripe, school)
    stripe.cancel(subscription)
    stripe.deliver()
    api = school.api(school.owner)

    with pytest.raises(QuotaExceeded, match="plan has ended"):
        reserve(school)
    note = {"course_id": school.course.id, "source": "a.txt", "content": "Clay."}
    for path, body in (
        ("courses", {"title": "New"}),
        ("ingest/document", note),
        ("billing/pack", {"pack": "thousand"}),
    ):
        refusal = api.post(f"/api/v1/{path}", body)
        assert (refusal.status_code, refusal.json()["code"]) == (402, "plan_ended")
    assert "plan has ended" in school.client(school.learner).get("/courses").text
    assert school.client(school.owner).get("/usage/export").status_code == 200

    stripe.pay(start_checkout(stripe, school, "subscribe", plan="class"))
    stripe.deliver()
    assert standing(school) == ("active", "class", 2500)


def test_a_lapsed_organization_can_still_hide_names_and_demote_staff(stripe, school):
    api = school.api(school.owner)
    seat = f"/api/v1/courses/{school.course.id}/enrolments/{school.assistant.enrolments.get().id}"
    api.patch("/api/v1/organization", {"staff_see_names": True})
    set_account(school, trial_ends_at=timezone.now())

    assert api.patch("/api/v1/organization", {"staff_see_names": False}).json()["staff_see_names"] is False
    assert api.patch(seat, {"role": "learner"}).json()["role"] == "learner"
    assert api.patch(seat, {"role": "assistant"}).status_code == 402


def test_a_lapsed_organization_s_usage_page_shows_what_it_used_and_no_meter_at_zero(stripe, school, subscription):
    ask(school, 2)
    stripe.cancel(subscription)
    stripe.deliver()

    page = school.client(school.owner).get("/usage").text
    assert "Pottery 101: 2" in page
    assert [words for words in ("Since", "$0.00", "No limit", "This month") if words in page] == []


def test_a_pack_is_granted_only_once_it_is_paid(stripe, school, subscription):
    session = start_checkout(stripe, school, "pack", pack="thousand")
    stripe.pay(session, payment_status="unpaid")
    stripe.deliver()
    assert usage(school)["pack_questions_left"] == 0

    session["payment_status"] = "paid"
    stripe.emit("checkout.session.async_payment_succeeded", session)
    stripe.deliver()

    assert (usage(school)["pack_questions_left"], Decimal(usage(school)["cost"]["limit"])) == (1000, 35 + 25)


def test_a_refund_shrinks_a_pack_in_proportion_and_a_failed_refund_restores_it(stripe, school, subscription):
    charge, left = buy_pack(stripe, school), []
    for step in (
        lambda: stripe.refund(charge, 1300),
        lambda: stripe.refund(charge, 2600),
        lambda: stripe.fail_refund(stripe.all("refund")[0]),
    ):
        step()
        stripe.deliver()
        left.append(usage(school)["pack_questions_left"])

    assert left == [667, 0, 667]
    assert Review.objects.count() == 2


def test_questions_used_from_a_refunded_pack_come_off_the_next(stripe, school, subscription):
    set_account(school, monthly_questions=0)
    charge = buy_pack(stripe, school)
    ask(school, 3)
    stripe.refund(charge, 3900)
    stripe.deliver()
    with pytest.raises(QuotaExceeded):
        reserve(school)

    buy_pack(stripe, school)

    assert usage(school)["pack_questions_left"] == 997


@pytest.mark.parametrize(("verdict", "left"), [("won", 1000), ("lost", 0)])
def test_a_disputed_pack_is_withheld_until_the_verdict(stripe, school, subscription, verdict, left):
    dispute = stripe.dispute(buy_pack(stripe, school))
    stripe.deliver()
    assert standing(school) == ("active", "class", 1500)

    stripe.close_dispute(dispute, verdict)
    stripe.deliver()

    assert usage(school)["pack_questions_left"] == left


def test_a_charged_back_subscription_is_suspended_until_it_pays_again(stripe, school, subscription):
    dispute = stripe.dispute(stripe.all("charge")[0], status="warning_needs_response")
    stripe.deliver()
    assert standing(school)[0] == "active"

    stripe.close_dispute(dispute, "lost")
    stripe.deliver()
    assert standing(school) == LAPSED

    stripe.renew(subscription)
    stripe.deliver()
    assert standing(school)[0] == "active"


def test_a_refunded_subscription_goes_on_and_is_flagged(stripe, school, subscription):
    stripe.refund(stripe.all("charge")[0], 4900)
    stripe.deliver()

    assert standing(school)[0] == "active"
    assert "$49.00" in Review.objects.get().text


def test_closing_an_account_stops_all_charges_first(stripe, school, subscription):
    ask(school)
    buy_pack(stripe, school)
    unpaid = start_checkout(stripe, school, "pack", pack="thousand")
    stripe.is_down = True
    with pytest.raises(StripeUnavailable):
        close_account(school.organization)
    assert Account.objects.get().pack_questions == 1000

    stripe.is_down = False
    close_account(school.organization)
    close_account(school.organization)
    stripe.deliver()

    assert (subscription["status"], unpaid["status"], standing(school)) == ("canceled", "expired", LAPSED)
    assert not (Purchase.objects.exists() or StripeEvent.objects.exists() or DailyUsage.objects.exists())
