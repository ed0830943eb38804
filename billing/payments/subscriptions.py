"""Copies a customer's subscription from Stripe. What Stripe says now is all that counts, so order never matters."""

from decimal import Decimal
from typing import Any

import stripe
from django.utils import timezone
from django.utils.translation import gettext as _

from billing.models import Account, Plan
from billing.notices import day_of, flag, notify
from billing.payments.client import field, from_cents, moment
from billing.terms import ENDED, GRACE, NEVER_STARTED, plans_on_sale

GIVES_ACCESS = ("active", "trialing", "past_due")
# Best first. One that has ended outranks one that never began, so that a failed attempt revives nothing.
STATUSES = (*GIVES_ACCESS, "unpaid", "paused", "canceled", "incomplete", "incomplete_expired")
COPIED = [
    "subscription",
    "status",
    "plan",
    "monthly_revenue",
    "period_start",
    "period_end",
    "cancel_at",
    "past_due_since",
]


def subscriptions_of(client: stripe.StripeClient, customer: str) -> list[stripe.Subscription]:
    return list(client.v1.subscriptions.list({"customer": customer, "status": "all", "limit": 100}).auto_paging_iter())


def sync_subscription(client: stripe.StripeClient, account: Account) -> None:
    """The caller holds the account's lock."""
    subscriptions = subscriptions_of(client, str(account.stripe_customer))
    was, period_start, revenue = (account.subscription, account.status), account.period_start, account.monthly_revenue
    if subscriptions:
        copy(max(subscriptions, key=rank), account)
    elif account.status not in NEVER_STARTED:
        account.status = "canceled"
    if account.status != "past_due":
        account.past_due_since = None
    elif was != (account.subscription, "past_due"):
        account.past_due_since = timezone.now()
    account.save(update_fields=COPIED)

    running = sorted(subscription.id for subscription in subscriptions if subscription.status in GIVES_ACCESS)
    if len(running) > 1:
        flag(account, f"several {running[-1]}", f"It pays for several subscriptions: {', '.join(running)}.")
    is_same_period = was == (account.subscription, account.status) and period_start == account.period_start
    if is_same_period and account.monthly_revenue < revenue:
        # Stripe promises to defer a downgrade only within one product, and each plan is a product.
        text = f"It moved down to {account.plan} in mid-period. Stripe may have credited time whose questions it used."
        flag(account, f"downgrade {account.subscription} {period_start}", text)
    if account.status and account.status not in STATUSES:
        text = f'Subscription {account.subscription} has the unknown status "{account.status}", which gives no access.'
        flag(account, f"status {account.subscription} {account.status}", text)
    tell_owners(account, had_access=was[1] in GIVES_ACCESS)


def rank(subscription: stripe.Subscription) -> tuple[float, Decimal, int, str]:
    status = subscription.status
    place = STATUSES.index(status) if status in STATUSES else STATUSES.index("paused") + 0.5
    worth = monthly_revenue(subscription) if status in GIVES_ACCESS else Decimal(0)
    return -place, worth, field(subscription, "created") or 0, subscription.id


def items_of(subscription: stripe.Subscription) -> list[Any]:
    return field(subscription, "items", "data") or []


def monthly_revenue(subscription: stripe.Subscription) -> Decimal:
    """At list price, before discounts, tax and fees."""
    total = Decimal(0)
    for item in items_of(subscription):
        recurring = field(item, "price", "recurring")
        months = (12 if field(recurring, "interval") == "year" else 1) * (field(recurring, "interval_count") or 1)
        total += from_cents(field(item, "price", "unit_amount")) * (field(item, "quantity") or 1) / months
    return round(total, 2)


def copy(subscription: stripe.Subscription, account: Account) -> None:
    account.subscription, account.status = subscription.id, subscription.status
    item, account.plan = plan_item(subscription, account)
    account.period_start = moment(field(item, "current_period_start"))
    account.period_end = moment(field(item, "current_period_end"))
    # Depending on its billing mode, a subscription announces its end in one field or the other.
    at_period_end = account.period_end if field(subscription, "cancel_at_period_end") else None
    account.cancel_at = moment(field(subscription, "cancel_at")) or at_period_end
    account.monthly_revenue = monthly_revenue(subscription) if subscription.status == "active" else Decimal(0)


def plan_item(subscription: stripe.Subscription, account: Account) -> tuple[Any, Plan | None]:
    """A price made by hand at Stripe names its plan as ours do, in its metadata. Failing that, it buys the smallest."""
    items = items_of(subscription)
    for item in items:
        if plan := Plan.objects.filter(slug=field(item, "price", "metadata", "plan")).first():
            return item, plan
    item = next(iter(items), None)
    if subscription.status not in GIVES_ACCESS:
        return item, None
    price = field(item, "price", "id")
    text = f'The price {price} names no plan, so it gives the smallest. Add the metadata "plan" to it at Stripe.'
    flag(account, f"price {price}", text)
    return item, plans_on_sale().first()


def tell_owners(account: Account, *, had_access: bool) -> None:
    period = f"{account.subscription} {account.period_start}"
    if account.past_due_since:
        text = _("We could not collect your payment. Update your card by %s, or the tutor will stop answering.")
        deadline = day_of(account, account.past_due_since + GRACE)
        notify(account, f"overdue {period}", _("Your payment failed"), text % deadline)
    elif had_access and account.status in (*ENDED, "unpaid", "paused"):
        text = _("Your courses and conversations are kept, and you can still read and export them.")
        notify(account, f"ended {period}", _("Your subscription has ended"), text)
