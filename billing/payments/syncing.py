"""Brings an account up to date with Stripe: lock it, then read, then write, in one transaction."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta

from django.db import transaction
from django.db.models import Q
from django.utils import timezone

from billing.models import Account, StripeEvent
from billing.payments.client import connect
from billing.payments.purchases import sync_purchases
from billing.payments.subscriptions import GIVES_ACCESS, sync_subscription
from billing.terms import account_of
from tenants.locks import wait_for_turn
from tenants.models import Organization

logger = logging.getLogger(__name__)

STALE = timedelta(hours=6)
# While Stripe is slow, runs must not pile up and take all the workers.
LONGEST_RUN = timedelta(minutes=5)
# Stripe stops resending an event after 30 days.
EVENTS_KEPT = timedelta(days=45)


@contextmanager
def locked(organization: Organization) -> Iterator[Account]:
    """The account as it is once the lock is ours. Questions do not wait for this lock."""
    with transaction.atomic():
        wait_for_turn("account", organization.id)
        yield account_of(organization)


def sync(organization: Organization) -> None:
    """In two steps, so that trouble with payments cannot undo news of the subscription."""
    for step in (sync_subscription, sync_purchases):
        with locked(organization) as account, connect() as client:
            if account.stripe_customer:
                step(client, account)
    Account.objects.filter(organization=organization).update(synced_at=timezone.now())


def reconcile(now: datetime) -> None:
    """Heals what lost webhooks have left wrong. A renewal that is due, and a checkout just begun, do not wait."""
    due = Q(synced_at=None) | Q(synced_at__lt=now - STALE) | Q(status__in=GIVES_ACCESS, period_end__lt=now)
    accounts = Account.objects.filter(due).exclude(stripe_customer=None).select_related("organization")
    # Shuffled, so that customers who keep failing cannot use up every run.
    for account in accounts.order_by("?"):
        if timezone.now() > now + LONGEST_RUN:
            break
        try:
            sync(account.organization)
        except Exception:
            # One customer's fault must not hold up the others. It stays due.
            logger.exception("Reconciling failed", extra={"organization": account.organization.schema_name})
    StripeEvent.objects.filter(created_at__lt=now - EVENTS_KEPT).delete()
