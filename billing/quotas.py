"""Every model call is reserved here before it is made, and settled or released after.

Call these outside any transaction of your own: a reservation locks the organization's counters until it commits.
"""

import logging
import math
from dataclasses import asdict
from datetime import UTC, datetime, timedelta
from decimal import Decimal
from uuid import UUID, uuid4

from django.conf import settings
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts.models import Member
from billing import alerts, allowances, counters
from billing.allowances import Allowance
from billing.counters import ORGANIZATION, PACKS
from billing.ledger.models import Counter, Entry, Outcome, Reservation
from billing.models import DailyUsage, LanguageModel
from billing.prices import Usage, cost_of
from billing.terms import Terms, current_terms
from billing.usage import this_month
from tenants.chores import schedule
from tenants.context import current_organization
from tenants.problems import Problem

logger = logging.getLogger(__name__)

# Time for a call that has reached its deadline to report what it used.
EXPIRY_MARGIN = timedelta(seconds=15)
SHORTLY = timedelta(seconds=10)


class QuotaExceeded(Problem):
    status = 429
    code = "quota_exceeded"

    def __init__(self, message: str, renews_at: datetime | None = None) -> None:
        super().__init__(message)
        self.retry_after = math.ceil((renews_at - timezone.now()).total_seconds()) if renews_at else None


class BudgetSpent(QuotaExceeded):
    pass


def reserve(
    member: Member | None,
    course_id: UUID | None,
    *,
    purpose: str,
    model: LanguageModel,
    is_question: bool,
    worst_case: Decimal,
    timeout: float,
    part_of: Reservation | None = None,
    regional: bool = False,
    terms: Terms | None = None,
) -> Reservation:
    """Hold a call's worst-case cost and, if it is one, a question. `timeout` is the caller's deadline in seconds.

    A further call for the same question, such as a rewrite, is reserved with `part_of` and `is_question=False`.
    """
    terms, now = terms or current_terms(), timezone.now()
    if terms.is_lapsed:
        raise QuotaExceeded(_("Your organization's plan has ended. An owner can renew it under Billing."))
    call_id = uuid4()
    reservation = Reservation(
        id=call_id,
        group_id=part_of.group_id if part_of else call_id,
        member_id=member.id if member else None,
        course_id=course_id,
        purpose=purpose,
        model=model.id,
        is_question=is_question,
        worst_case=worst_case,
        regional=regional,
        created_at=now,
        month_start=terms.month.start,
        day_start=allowances.day_start(now),
        expires_at=now + timedelta(seconds=timeout) + EXPIRY_MARGIN,
    )
    reservation.prices = model
    try:
        try:
            hold(reservation, terms, member)
        except QuotaExceeded:
            if not expire():
                raise
            hold(reservation, terms, member)
    except BudgetSpent:
        month = this_month(terms)
        if month.cost.used + worst_case <= month.cost.limit:
            # Only the worst cases of calls under way are in the way, and they will mostly cost less.
            reason = _("Your organization is close to its spending limit, and others are asking. Try again shortly.")
            raise QuotaExceeded(reason, now + SHORTLY) from None
        alerts.warn_of_spent_budget(terms, month)
        raise
    return reservation


def hold(reservation: Reservation, terms: Terms, member: Member | None) -> None:
    """Add first and check after: a refusal rolls the addition back."""
    caps = allowances.caps_for(reservation.course_id)
    reservation.from_pack, reservation.pack_cost = False, Decimal(0)
    with transaction.atomic():
        schedule(expire, reservation.expires_at)
        reservation.save(force_insert=True)
        totals = counters.count(reservation, questions=int(reservation.is_question), cost=reservation.worst_case)
        month = totals[ORGANIZATION]
        taken = {scope: counter.questions for scope, counter in totals.items()}
        own_limits = allowances.own_allowances(terms, caps, taken, member, reservation.course_id)
        if reservation.is_question:
            if terms.questions is not None and month.questions - month.from_packs > terms.questions:
                take_question_from_pack(reservation, terms, month)
            for own in own_limits:
                if own.is_overdrawn:
                    raise QuotaExceeded(own.refusal, own.renews_at)
        if reservation.worst_case:
            check_learner_budget(reservation, terms, own_limits, totals[counters.member_scope(reservation.member_id)])
            if (beyond_plan := month.cost - month.pack_cost - terms.budget) > 0:
                take_cost_from_pack(reservation, terms, min(beyond_plan, reservation.worst_case))
            check_daily_cap(reservation)
    reservation.is_near_limit = alerts.is_near_limit(terms, month)


def check_learner_budget(reservation: Reservation, terms: Terms, own_limits: list[Allowance], today: Counter) -> None:
    """Looks at the cost before this call, and lets a question that has begun finish."""
    if reservation.group_id != reservation.id:
        return
    spent = today.cost - reservation.worst_case
    for own in own_limits:
        if own.scope == "learner" and spent > allowances.daily_budget(terms, own.limit or 0):
            reason = _("You have used your share of the tutor for today.")
            raise QuotaExceeded(allowances.with_renewal(reason, own.renews_at), own.renews_at)


def check_daily_cap(reservation: Reservation) -> None:
    if counters.count_spend(reservation, reservation.worst_case) > settings.TUTOR_DAILY_BUDGET:
        logger.error("A model call was refused: all organizations together have reached TUTOR_DAILY_BUDGET")
        reason = _("This service has reached its spending limit for today.")
        today = reservation.created_at.astimezone(UTC).replace(hour=0, minute=0, second=0, microsecond=0)
        tomorrow = today + timedelta(days=1)
        raise QuotaExceeded(allowances.with_renewal(reason, tomorrow), tomorrow)


def take_question_from_pack(reservation: Reservation, terms: Terms, month: Counter) -> None:
    packs = counters.count_packs(questions=1)
    if packs.questions > terms.account.pack_questions:
        spent = allowances.organization_allowance(terms, month, packs)
        raise QuotaExceeded(spent.refusal, spent.renews_at)
    counters.count(reservation, from_packs=1)
    reservation.from_pack = True
    reservation.save(update_fields=["from_pack"])


def take_cost_from_pack(reservation: Reservation, terms: Terms, cost: Decimal) -> None:
    if counters.count_packs(cost=cost).cost > terms.account.pack_budget:
        reason = _("Your organization has reached its spending limit. An owner can arrange for more.")
        renews_at = allowances.renewal(terms)
        raise BudgetSpent(allowances.with_renewal(reason, renews_at), renews_at)
    counters.count(reservation, pack_cost=cost)
    reservation.pack_cost = cost
    reservation.save(update_fields=["pack_cost"])


def settle(reservation: Reservation, usage: Usage) -> None:
    """The result was delivered, whole or in part: charge the question, if it is one, and the cost."""
    end(reservation, Outcome.SETTLED, usage)


def release(reservation: Reservation, usage: Usage | None = None) -> None:
    """Nothing was delivered: give the question back. What the call used, if it was made, is still a cost."""
    end(reservation, Outcome.RELEASED, usage)


def expire() -> int:
    """End the reservations whose process has died. What they used is unknown, so their worst case stands as cost."""
    overdue = Reservation.objects.filter(expires_at__lte=timezone.now())
    for reservation in overdue:
        end(reservation, Outcome.EXPIRED, None)
    return len(overdue)


def end(reservation: Reservation, outcome: Outcome, usage: Usage | None) -> None:
    """Does nothing to a reservation that has already ended."""
    entry = entry_for(reservation, outcome, usage)
    given_back = int(reservation.is_question and not entry.is_question)
    from_packs = given_back * reservation.from_pack
    unspent = reservation.worst_case - entry.cost
    pack_cost = min(reservation.pack_cost, max(unspent, Decimal(0)))
    with transaction.atomic():
        if not Reservation.objects.filter(id=reservation.id).delete()[0]:
            return
        was_made = usage is not None or outcome == Outcome.EXPIRED
        if was_made:
            entry.save(force_insert=True)
        counters.count(reservation, questions=-given_back, from_packs=-from_packs, cost=-unspent, pack_cost=-pack_cost)
        if from_packs or pack_cost:
            counters.count_packs(questions=-from_packs, cost=-pack_cost)
        if was_made:
            day = {"account_id": current_organization().id, "day": reservation.created_at.astimezone(UTC).date()}
            questions = int(entry.is_question)
            counters.add(DailyUsage, [day], questions=questions, cost=entry.cost, cache_savings=entry.cache_savings)
        if unspent:
            counters.count_spend(reservation, -unspent)
    if reservation.is_near_limit:
        schedule(alerts.warn_owners, timezone.now())


def entry_for(reservation: Reservation, outcome: Outcome, usage: Usage | None) -> Entry:
    copied = ("id", "group_id", "member_id", "course_id", "purpose", "model", "created_at")
    fields = {name: getattr(reservation, name) for name in copied}
    if usage:
        cost = cost_of(reservation.prices, usage, regional=reservation.regional)
        fields |= asdict(usage) | asdict(cost)
        fields |= {"cost": cost.total, "is_estimate": usage.is_estimate or not reservation.prices.listed}
    elif outcome == Outcome.EXPIRED:
        fields |= {"cost": reservation.worst_case, "is_estimate": True}
    return Entry(**fields, outcome=outcome, is_question=reservation.is_question and outcome == Outcome.SETTLED)


def allowance(member: Member, course_id: UUID | None, terms: Terms | None = None) -> Allowance:
    """The limit that this member would reach first in this course."""
    terms, today = terms or current_terms(), allowances.day_start(timezone.now())
    totals = counters.current(
        counters.course_scope(course_id), terms.month.start, counters.member_scope(member.id), today
    )
    by_scope = {counter.scope: counter for counter in totals}
    taken = {scope: counter.questions for scope, counter in by_scope.items()}
    month, packs = (by_scope.get(scope) or counters.zero() for scope in (ORGANIZATION, PACKS))
    limits = [
        allowances.organization_allowance(terms, month, packs),
        *allowances.own_allowances(terms, allowances.caps_for(course_id), taken, member, course_id),
    ]
    return min(limits, key=lambda limit: math.inf if limit.left is None else limit.left)
