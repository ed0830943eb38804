from typing import Any

import stripe
from django.conf import settings
from django.core.management.base import BaseCommand, CommandError

from billing.payments import catalogue, webhooks
from billing.payments.client import StripeUnavailable


class Command(BaseCommand):
    help = "Create or update Stripe's products, prices and Customer Portal to match the plans and packs."

    def handle(self, *args: Any, **options: Any) -> None:
        if not settings.TUTOR_STRIPE_SECRET_KEY:
            raise CommandError("Set TUTOR_STRIPE_SECRET_KEY first.")
        try:
            prices = catalogue.publish()
        except StripeUnavailable as error:
            raise CommandError(f"{error} Check TUTOR_STRIPE_SECRET_KEY.") from error
        for offer, price in prices.items():
            self.stdout.write(
                f"{offer.name}: ${offer.amount} {f'a {offer.interval}' if offer.interval else 'once'} ({price})"
            )
        self.stdout.write(
            f"\nSend these events, in API version {stripe.api_version}, to {settings.TUTOR_URL}/billing/webhook"
        )
        self.stdout.write(",".join(webhooks.EVENTS))
