from celery import shared_task
from django.conf import settings
from django.utils import timezone

from billing import alerts
from billing.payments import syncing


@shared_task
def reconcile() -> None:
    if settings.BILLING_ON:
        syncing.reconcile(timezone.now())
        alerts.warn_of_endings(timezone.now())
