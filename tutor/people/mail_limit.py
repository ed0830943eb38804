"""Staff choose both the recipients and some of the words, so the mail that they cause is capped per day."""

from typing import Any

from django.conf import settings
from django.db.models import F
from django.utils import timezone
from django.utils.translation import gettext as _

from billing.terms import Standing, current_terms
from tenants.problems import Problem
from tutor.people.models import MailCount


class MailLimitReached(Problem):
    status = 429
    code = "mail_limit"


def count_mail(count: int, **kwargs: Any) -> None:
    """Inside the transaction that sends them, after `take_turns`, so that a refused list sends and costs nothing."""
    unpaid = current_terms().standing in (Standing.TRIAL, Standing.LAPSED)
    limit = settings.TRIAL_DAILY_MAIL if unpaid else settings.DAILY_MAIL
    today = timezone.now().date()  # In UTC, since an organization can change its own time zone.
    MailCount.objects.filter(day__lt=today).delete()
    sent = MailCount.objects.get_or_create(day=today)[0].sent
    if sent + count > limit:
        message = _(
            "This would send %(count)d emails, and your organization has %(left)d of its %(limit)d left today. "
            "Nothing was sent. Send fewer, or try again tomorrow."
        )
        raise MailLimitReached(message % {"count": count, "left": max(0, limit - sent), "limit": limit})
    MailCount.objects.filter(day=today).update(sent=F("sent") + count)
