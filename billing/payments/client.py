import logging
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from decimal import Decimal
from functools import cache
from typing import Any

import stripe
from django.conf import settings
from django.utils.translation import gettext as _

from tenants.problems import Problem

logger = logging.getLogger(__name__)

TIMEOUT_SECONDS = 10
RETRIES = 2


class StripeUnavailable(Problem):
    status = 503
    code = "payments_unavailable"
    retry_after = 30


@cache
def client_for(key: str, address: str) -> stripe.StripeClient:
    stripe.enable_telemetry = False
    return stripe.StripeClient(
        key,
        base_addresses={"api": address},
        max_network_retries=RETRIES,
        http_client=stripe.RequestsClient(timeout=TIMEOUT_SECONDS),
    )


@contextmanager
def connect() -> Iterator[stripe.StripeClient]:
    """The client, with Stripe's errors turned into ours. Their text can hold part of a key, so it goes nowhere."""
    try:
        yield client_for(settings.TUTOR_STRIPE_SECRET_KEY, settings.TUTOR_STRIPE_API_BASE)
    except stripe.StripeError as error:
        cause = f"{type(error).__name__}, status {error.http_status}, code {error.code}, request {error.request_id}"
        logger.error("A call to Stripe failed: %s", cause)
        message = _("The payment service could not be used just now (%s). Try again in a moment.")
        raise StripeUnavailable(message % type(error).__name__) from error


def field(value: Any, *path: str) -> Any:
    """A field that Stripe may leave out or null. Its objects have no `get`."""
    for name in path:
        value = value[name] if value is not None and name in value else None
    return value


def moment(seconds: int | None) -> datetime | None:
    return datetime.fromtimestamp(seconds, UTC) if seconds else None


def from_cents(cents: int | None) -> Decimal:
    return Decimal(cents or 0) / 100
