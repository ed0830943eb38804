"""What an organization is allowed today, and on what footing."""

from dataclasses import dataclass
from datetime import UTC, datetime, time, timedelta
from decimal import Decimal
from functools import cached_property
from uuid import UUID

from dateutil.relativedelta import relativedelta
from django.conf import settings
from django.db.models import QuerySet, TextChoices
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from billing.models import Account, Pack, Plan
from tenants.context import current_organization
from tenants.models import Organization
from tenants.prepared import first, prepared

TRIAL_PLAN = "trial"
TRIAL = timedelta(days=14)
GRACE = timedelta(days=7)
LONGEST_MONTH = timedelta(days=32)
CALENDAR = datetime(2000, 1, 1, tzinfo=UTC)
NEVER_STARTED = ("", "incomplete", "incomplete_expired")
ENDED = ("canceled", "incomplete_expired")


class Standing(TextChoices):
    OPERATOR = "operator", _("Set by the operator")
    TRIAL = "trial", _("Trial")
    ACTIVE = "active", _("Active")
    GRACE = "grace", _("Payment overdue")
    GRANTED = "granted", _("Granted")
    LAPSED = "lapsed", _("Lapsed")


@dataclass(frozen=True)
class Month:
    start: datetime
    end: datetime


@dataclass(frozen=True)
class Terms:
    """A limit of None is no limit."""

    account: Account
    standing: Standing
    chosen_plan: Plan | None
    month: Month
    ends_at: datetime | None

    @property
    def is_lapsed(self) -> bool:
        return self.standing == Standing.LAPSED

    @property
    def is_trial(self) -> bool:
        return self.standing == Standing.TRIAL

    @cached_property
    def plan(self) -> Plan | None:
        return trial_plan() if self.is_trial else self.chosen_plan

    @property
    def questions(self) -> int | None:
        return 0 if self.is_lapsed else self._limit("monthly_questions", settings.TUTOR_MONTHLY_QUESTIONS)

    @property
    def learners(self) -> int | None:
        return self._limit("learners", settings.TUTOR_LEARNERS)

    @property
    def pages(self) -> int | None:
        return self._limit("stored_pages", settings.TUTOR_STORED_PAGES)

    @property
    def budget(self) -> Decimal:
        if self.account.monthly_budget is not None:
            return self.account.monthly_budget
        return self.plan.monthly_budget if self.plan else settings.TUTOR_MONTHLY_BUDGET

    @property
    def model(self) -> str | None:
        """The plan's model for answers, if it names one."""
        return self.plan.model_id if self.plan else None

    def _limit(self, name: str, default: int | None) -> int | None:
        by_hand = getattr(self.account, name)
        if by_hand is not None:
            return by_hand
        return getattr(self.plan, name) if self.plan else default


def plans_on_sale() -> QuerySet[Plan]:
    """Smallest first."""
    return Plan.objects.exclude(monthly_price=None, yearly_price=None)


def packs_on_sale() -> QuerySet[Pack]:
    return Pack.objects.exclude(price=None)


def trial_plan() -> Plan:
    return Plan.objects.get(slug=TRIAL_PLAN)


@prepared
def with_plans(organization_id: UUID) -> QuerySet[Account]:
    return Account.objects.select_related("plan", "granted_plan").filter(organization_id=organization_id)


def account_of(organization: Organization) -> Account:
    account = first(with_plans(organization.id)) or Account.objects.get_or_create(organization=organization)[0]
    account.organization = organization
    return account


def has_subscription(account: Account) -> bool:
    """Whether it has one that the Customer Portal can still change or pay for."""
    return account.status not in (*NEVER_STARTED, *ENDED)


def current_terms() -> Terms:
    return terms_of(account_of(current_organization()), timezone.now())


def terms_of(account: Account, now: datetime) -> Terms:
    """Of a grant and a subscription, the larger counts. A trial counts only when there is neither."""
    calendar_month = month_from(CALENDAR, now)
    offers = [offer for offer in (subscribed(account, now), granted(account, now)) if offer]
    if len(offers) == 1:
        return offers[0]
    if offers:
        return max(offers, key=lambda offer: offer.plan.monthly_questions if offer.plan else 0)
    has_subscribed = account.status not in NEVER_STARTED
    if not settings.BILLING_ON or not (account.trial_ends_at or account.granted_until or has_subscribed):
        return Terms(account, Standing.OPERATOR, None, calendar_month, None)
    if account.trial_ends_at and now < account.trial_ends_at:
        # One allowance for the whole trial, however far the operator extends it.
        whole_trial = Month(account.organization.created_at, account.trial_ends_at)
        return Terms(account, Standing.TRIAL, None, whole_trial, account.trial_ends_at)
    return Terms(account, Standing.LAPSED, None, calendar_month, None)


def granted(account: Account, now: datetime) -> Terms | None:
    if not account.granted_until:
        return None
    ends_at = datetime.combine(account.granted_until, time.max, UTC)
    if now > ends_at:
        return None
    return Terms(account, Standing.GRANTED, account.granted_plan, month_from(CALENDAR, now), ends_at)


def subscribed(account: Account, now: datetime) -> Terms | None:
    if not settings.BILLING_ON or account.is_disputed:
        return None
    ends_at = account.cancel_at
    if account.status == "active":
        standing = Standing.ACTIVE
    elif account.status == "trialing":
        standing = Standing.TRIAL
    elif account.status == "past_due" and account.past_due_since:
        grace_ends_at = account.past_due_since + GRACE
        standing, ends_at = Standing.GRACE, min(grace_ends_at, ends_at or grace_ends_at)
    else:
        return None
    if ends_at and now >= ends_at:
        return None
    return Terms(account, standing, account.plan, billing_month(account, now), ends_at)


def billing_month(account: Account, now: datetime) -> Month:
    """Stripe's period, or a month of it if it is a year."""
    start, end = account.period_start, account.period_end
    if not start or not end:
        return month_from(CALENDAR, now)
    if now >= end:
        # The next period starts where this one ends, so questions asked before we hear of it count towards it.
        return month_from(end, now)
    if end - start <= LONGEST_MONTH:
        return Month(start, end)
    month = month_from(start, max(now, start))
    return Month(month.start, min(month.end, end))


def month_from(anchor: datetime, now: datetime) -> Month:
    """The month that holds `now`, counting whole months from `anchor`."""
    anchor, now = anchor.astimezone(UTC), now.astimezone(UTC)
    months = (now.year - anchor.year) * 12 + now.month - anchor.month
    if anchor + relativedelta(months=months) > now:
        months -= 1
    return Month(anchor + relativedelta(months=months), anchor + relativedelta(months=months + 1))
