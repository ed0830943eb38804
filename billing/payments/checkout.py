"""Sends an owner to Stripe's pages, and closes an account. Nothing here grants anything."""

from typing import Literal

import stripe
from django.conf import settings
from django.http import Http404
from django.utils.translation import gettext as _
from stripe.params.checkout import SessionCreateParams

from accounts import audit
from accounts.models import Member
from accounts.roles import require_owner
from billing.limits import require_active
from billing.models import Account, Pack, Plan
from billing.payments import catalogue
from billing.payments.catalogue import Interval, Offer
from billing.payments.client import connect
from billing.payments.subscriptions import subscriptions_of, sync_subscription
from billing.payments.syncing import locked
from billing.terms import ENDED, has_subscription
from tenants.context import current_organization
from tenants.models import Organization
from tenants.problems import Conflict, Problem


def require_billing() -> None:
    if not settings.BILLING_ON:
        raise Http404


def require_payer(member: Member) -> Member:
    require_billing()
    return require_owner(member)


def subscribe(plan: Plan, interval: Interval, *, by: Member) -> str:
    """The address of Checkout or, for an organization that already subscribes, of the Customer Portal."""
    offer = on_sale(catalogue.plan_offer(plan, interval))
    customer = ensure_customer(by)
    with locked(current_organization()) as account, connect() as client:
        # Two open sessions could both be paid. Closing comes first, so that one paid meanwhile is seen below.
        close_open_sessions(client, customer, "subscription")
        sync_subscription(client, account)
        if has_subscription(account):
            return portal_address(client, customer)
        params = session_params(client, customer, offer)
        params["subscription_data"] = {"metadata": {"organization": str(account.pk)}}
        return start(client, account, params, offer, by)


def buy_pack(pack: Pack, *, by: Member) -> str:
    offer = on_sale(catalogue.pack_offer(pack))
    account = require_active().account
    customer = ensure_customer(by)
    with connect() as client:
        params = session_params(client, customer, offer)
        params["metadata"] = {"pack": pack.slug, "questions": str(pack.questions), "budget": str(pack.budget)}
        params["invoice_creation"] = {"enabled": True}
        return start(client, account, params, offer, by)


def open_portal(*, by: Member) -> str:
    customer = ensure_customer(by)
    with connect() as client:
        return portal_address(client, customer)


def on_sale(offer: Offer) -> Offer:
    if offer.amount is None:
        raise Problem(_("This is not on sale. Choose one of the offers under Billing."))
    return offer


def ensure_customer(by: Member) -> str:
    """Committed before any session is made, so that every payment's events find their organization."""
    organization = current_organization()
    with locked(organization) as account, connect() as client:
        if not account.stripe_customer:
            metadata = {"organization": str(organization.id), "subdomain": organization.slug}
            customer = client.v1.customers.create(
                {"name": organization.name, "email": by.email or "", "metadata": metadata}
            )
            account.stripe_customer = customer.id
            account.save(update_fields=["stripe_customer"])
        return account.stripe_customer


def session_params(client: stripe.StripeClient, customer: str, offer: Offer) -> SessionCreateParams:
    organization = current_organization()
    return {
        "mode": "subscription" if offer.interval else "payment",
        "customer": customer,
        "client_reference_id": str(organization.id),
        "line_items": [{"price": catalogue.price_of(client, offer), "quantity": 1}],
        # With a delayed method, a subscription is active before, and even after, its payment fails.
        "allowed_payment_method_types": ["card"],
        "success_url": return_address(),
        "cancel_url": f"{organization.url}/billing",
    }


def start(client: stripe.StripeClient, account: Account, params: SessionCreateParams, offer: Offer, by: Member) -> str:
    session = client.v1.checkout.sessions.create(params)
    Account.objects.filter(pk=account.pk).update(synced_at=None)
    audit.record("billing.checkout_started", by=by, offer=offer.lookup_key)
    return str(session.url)


def portal_address(client: stripe.StripeClient, customer: str) -> str:
    if not (configuration := catalogue.portal_configuration(client)):
        catalogue.publish()
        configuration = str(catalogue.portal_configuration(client))
    sessions = client.v1.billing_portal.sessions
    return sessions.create({"customer": customer, "configuration": configuration, "return_url": return_address()}).url


def return_address() -> str:
    return f"{current_organization().url}/billing/return"


def close_open_sessions(client: stripe.StripeClient, customer: str, *modes: Literal["subscription", "payment"]) -> None:
    sessions = client.v1.checkout.sessions.list({"customer": customer, "status": "open", "limit": 100})
    for session in list(sessions.auto_paging_iter()):
        if session.mode in modes:
            client.v1.checkout.sessions.expire(session.id)


def close_account(organization: Organization) -> None:
    """Before an organization is deleted: stop charging it, and remove its shared billing rows. Safe to repeat.

    If Stripe cannot be reached, it raises and removes nothing. The customer stays at Stripe, with its invoices.
    """
    with locked(organization) as account:
        if not settings.BILLING_ON and has_subscription(account):
            raise Conflict(_("Its subscription cannot be cancelled while billing is off. Ask the operator."))
        if settings.BILLING_ON and account.stripe_customer:
            with connect() as client:
                close_open_sessions(client, account.stripe_customer, "subscription", "payment")
                for subscription in subscriptions_of(client, account.stripe_customer):
                    if subscription.status not in ENDED:
                        client.v1.subscriptions.cancel(subscription.id)
        account.delete()
        # With no account it would get the operator's limits. This empty, lapsed one goes with the organization.
        Account.objects.create(organization=organization, status="canceled")
