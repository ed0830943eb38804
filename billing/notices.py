"""Telling owners and operators. Each fact has a key, and is told once however often it is noticed."""

import logging
from collections.abc import Collection, Mapping
from datetime import datetime
from zoneinfo import ZoneInfo

from django.conf import settings
from django.db import transaction
from django.utils import formats, timezone

from accounts.mail import send_mail
from accounts.models import Member, Role
from billing.models import Account, Notice, Review
from tenants.chores import schedule
from tenants.context import current_organization, enter

logger = logging.getLogger(__name__)


def notify(account: Account, key: str, subject: str, text: str) -> None:
    notify_all(account, [key], subject, text)


@transaction.atomic
def notify_all(account: Account, keys: Collection[str], subject: str, text: str) -> None:
    """Mail the owners later, so that a slow or broken mail server holds up no question and no webhook."""
    known = set(Notice.objects.filter(account=account, key__in=keys).values_list("key", flat=True))
    if new := [Notice(account=account, key=key, subject=subject, text=text) for key in keys if key not in known]:
        Notice.objects.bulk_create(new, ignore_conflicts=True)
        with enter(account.organization):
            schedule(send_notices, timezone.now())


def send_notices() -> None:
    organization = current_organization()
    owners = Member.objects.filter(role=Role.OWNER, is_active=True).exclude(email=None)
    link = f"{organization.url}/{'billing' if settings.BILLING_ON else 'usage'}"
    unsent = Notice.objects.filter(account_id=organization.id, sent_at=None).order_by("id")
    while True:
        with transaction.atomic():
            notice = unsent.select_for_update(skip_locked=True).first()
            if not notice:
                return
            for owner in owners:
                send_mail(str(owner.email), notice.subject, f"{notice.text}\n\n{link}")
            notice.sent_at = timezone.now()
            notice.save(update_fields=["sent_at"])


def flag(account: Account, key: str, text: str) -> None:
    flag_all(account, {key: text})


def flag_all(account: Account, texts: Mapping[str, str]) -> None:
    """Put each, by its key, on the operators' list of things to review."""
    known = set(account.reviews.filter(key__in=texts).values_list("key", flat=True))
    new = [Review(account=account, key=key, text=text) for key, text in texts.items() if key not in known]
    for review in Review.objects.bulk_create(new, ignore_conflicts=True):
        logger.warning("Billing needs review: %s", review.key, extra={"organization": account.organization.schema_name})


def day_of(account: Account, moment: datetime) -> str:
    return formats.date_format(moment.astimezone(ZoneInfo(account.organization.time_zone)), "j F Y")
