"""Stripe's events. One only says which customer to look at again; nothing is granted on its word."""

from typing import Any

import stripe
from django.conf import settings

from billing.models import Account, StripeEvent
from billing.payments.client import connect, field
from billing.payments.purchases import sync_purchases
from billing.payments.subscriptions import sync_subscription
from billing.payments.syncing import locked
from tenants.problems import Problem

EVENTS = (
    "checkout.session.completed",
    "checkout.session.async_payment_succeeded",
    "customer.subscription.created",
    "customer.subscription.updated",
    "customer.subscription.deleted",
    "customer.subscription.paused",
    "customer.subscription.resumed",
    "invoice.paid",
    "invoice.payment_failed",
    "invoice.payment_action_required",
    "invoice.voided",
    "charge.refunded",
    "refund.failed",
    "charge.dispute.created",
    "charge.dispute.updated",
    "charge.dispute.closed",
)


class BadWebhook(Problem):
    code = "bad_webhook"


def receive(body: bytes, signature: str | None) -> None:
    event_id, kind, subject = verified(body, signature)
    if kind not in EVENTS:
        return
    customer = customer_of(subject)
    known = (
        Account.objects.select_related("organization").filter(stripe_customer=customer).first() if customer else None
    )
    if not known:
        # The Stripe account may sell other things too, and a deleted organization's last events arrive after it.
        return
    with locked(known.organization) as account, connect() as client:
        if account.stripe_customer != customer or StripeEvent.objects.filter(id=event_id).exists():
            return
        is_about_payment = kind.startswith(("charge.", "refund.")) or field(subject, "mode") == "payment"
        if not is_about_payment:
            sync_subscription(client, account)
        if is_about_payment or account.is_disputed:
            sync_purchases(client, account)
        StripeEvent.objects.create(id=event_id, account=account, type=kind)


def verified(body: bytes, signature: str | None) -> tuple[str, str, stripe.StripeObject]:
    """The event's id, type and object. The SDK's own messages can quote part of the secret."""
    try:
        event = stripe.Webhook.construct_event(body, signature, settings.TUTOR_STRIPE_WEBHOOK_SECRET)
        event_id, kind, subject = event["id"], event["type"], event["data"]["object"]
    except stripe.SignatureVerificationError:
        raise BadWebhook("The Stripe-Signature header is missing, wrong or too old.") from None
    except (ValueError, TypeError, KeyError, AttributeError):
        raise BadWebhook("The request is not a signed Stripe snapshot event.") from None
    if not (is_id(event_id) and is_id(kind) and isinstance(subject, stripe.StripeObject)):
        raise BadWebhook("The event lacks an id, a type or an object.")
    return event_id, kind, subject


def is_id(value: Any) -> bool:
    return isinstance(value, str) and 0 < len(value) <= 255 and value.isprintable()


def customer_of(subject: stripe.StripeObject) -> str | None:
    """Disputes and refunds name only their charge."""
    customer, charge = field(subject, "customer"), field(subject, "charge")
    if not customer and is_id(charge):
        with connect() as client:
            customer = field(client.v1.charges.retrieve(charge), "customer")
    if isinstance(customer, stripe.StripeObject):
        customer = field(customer, "id")
    return customer if is_id(customer) else None
