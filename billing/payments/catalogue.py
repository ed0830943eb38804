"""Keeps Stripe's products, prices and Customer Portal in step with the plans and packs. Safe to repeat."""

from dataclasses import dataclass
from decimal import Decimal
from typing import Literal, cast

import stripe
from django.db import transaction
from stripe.params import PriceCreateParams
from stripe.params.billing_portal import ConfigurationCreateParams, ConfigurationUpdateParams

from billing.models import Pack, Plan
from billing.payments.client import connect, field
from tenants.locks import wait_for_turn

Interval = Literal["month", "year"]
MARK = "course_tutor"


@dataclass(frozen=True)
class Offer:
    """Something that can be bought, at one price. A pack has no interval, and no amount means it is not for sale."""

    kind: Literal["plan", "pack"]
    slug: str
    name: str
    interval: Interval | None
    amount: Decimal | None

    @property
    def product_id(self) -> str:
        return f"{MARK}_{self.kind}_{self.slug}"

    @property
    def lookup_key(self) -> str:
        return f"{self.product_id}_{self.interval or 'once'}"


def plan_offer(plan: Plan, interval: Interval) -> Offer:
    amount = plan.monthly_price if interval == "month" else plan.yearly_price
    return Offer("plan", plan.slug, f"Course Tutor {plan.name}", interval, amount)


def pack_offer(pack: Pack) -> Offer:
    return Offer("pack", pack.slug, f"Course Tutor, {pack}", None, pack.price)


@transaction.atomic
def publish() -> dict[Offer, str]:
    """Returns the id of each price on sale."""
    wait_for_turn("catalogue")
    offers = [offer for plan in Plan.objects.all() for offer in (plan_offer(plan, "month"), plan_offer(plan, "year"))]
    offers += map(pack_offer, Pack.objects.all())
    with connect() as client:
        prices = {offer: price for offer in offers if (price := publish_price(client, offer))}
        publish_portal(client, prices)
    return prices


def price_of(client: stripe.StripeClient, offer: Offer) -> str:
    """Publishes first if Stripe's price is not the one on our page, so that nobody pays another amount."""
    price = listed_price(client, offer)
    return price.id if price and matches(price, offer) else publish()[offer]


def listed_price(client: stripe.StripeClient, offer: Offer) -> stripe.Price | None:
    return next(iter(client.v1.prices.list({"lookup_keys": [offer.lookup_key], "active": True}).data), None)


def matches(price: stripe.Price, offer: Offer) -> bool:
    return offer.amount is not None and price.unit_amount == offer.amount * 100


def publish_price(client: stripe.StripeClient, offer: Offer) -> str | None:
    """A price's amount cannot change, so a new one takes over its lookup key. Subscribers keep the old one."""
    old, new = listed_price(client, offer), None
    if offer.amount is not None:
        publish_product(client, offer)
        if old and matches(old, offer):
            return old.id
        params: PriceCreateParams = {
            "product": offer.product_id,
            "currency": "usd",
            "unit_amount": int(offer.amount * 100),
            "lookup_key": offer.lookup_key,
            "transfer_lookup_key": True,
            "metadata": {offer.kind: offer.slug},
        }
        if offer.interval:
            params["recurring"] = {"interval": offer.interval}
        new = client.v1.prices.create(params).id
    if old:
        client.v1.prices.update(old.id, {"active": False})
    return new


def publish_product(client: stripe.StripeClient, offer: Offer) -> None:
    found = client.v1.products.list({"ids": [offer.product_id]}).data
    if not found:
        client.v1.products.create({"id": offer.product_id, "name": offer.name})
    elif found[0].name != offer.name or not found[0].active:
        client.v1.products.update(offer.product_id, {"name": offer.name, "active": True})


def portal_configuration(client: stripe.StripeClient) -> str | None:
    configurations = client.v1.billing_portal.configurations.list({"active": True, "limit": 100}).auto_paging_iter()
    return next((found.id for found in configurations if field(found, "metadata", "app") == MARK), None)


def publish_portal(client: stripe.StripeClient, prices: dict[Offer, str]) -> None:
    """An upgrade is charged at once. A downgrade and a cancellation wait for the end of what was paid for."""
    by_product: dict[str, list[str]] = {}
    for offer, price in prices.items():
        if offer.interval:
            by_product.setdefault(offer.product_id, []).append(price)
    params: ConfigurationCreateParams = {
        "metadata": {"app": MARK},
        "features": {
            "customer_update": {"enabled": True, "allowed_updates": ["name", "email", "address", "tax_id"]},
            "invoice_history": {"enabled": True},
            "payment_method_update": {"enabled": True},
            "subscription_cancel": {"enabled": True, "mode": "at_period_end"},
            "subscription_update": {
                "enabled": bool(by_product),
                "default_allowed_updates": ["price"],
                "products": [{"product": product, "prices": ids} for product, ids in by_product.items()],
                "proration_behavior": "always_invoice",
                "schedule_at_period_end": {
                    "conditions": [{"type": "decreasing_item_amount"}, {"type": "shortening_interval"}]
                },
            },
        },
    }
    if existing := portal_configuration(client):
        client.v1.billing_portal.configurations.update(existing, cast(ConfigurationUpdateParams, params))
    else:
        client.v1.billing_portal.configurations.create(params)
