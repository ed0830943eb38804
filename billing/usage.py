"""What the current organization has used, read from its counters and its ledger."""

from dataclasses import dataclass
from datetime import date, datetime, time
from decimal import Decimal
from typing import Any

from django.db.models import Count, F, Func, IntegerField, Q, QuerySet, Subquery, Sum
from django.db.models.functions import TruncDate
from django.utils import timezone

from billing import allowances
from billing.counters import ORGANIZATION, PACKS, zero
from billing.ledger.models import Counter, Entry, Reservation
from billing.terms import Terms


@dataclass(frozen=True)
class Meter:
    """`used` has been charged; `reserved` is held by calls under way."""

    limit: Any
    used: Any
    reserved: Any

    def has_reached(self, percent: int) -> bool:
        return bool(self.limit) and self.used * 100 >= self.limit * percent


@dataclass(frozen=True)
class MonthUsage:
    questions: Meter
    cost: Meter
    pack_questions_left: int
    renews_at: datetime | None


def this_month(terms: Terms) -> MonthUsage:
    under_way = Reservation.objects.filter(month_start=terms.month.start)
    # One statement, so that a reservation which ends meanwhile is seen once.
    totals = Counter.objects.filter(Q(scope=ORGANIZATION, start=terms.month.start) | Q(scope=PACKS)).annotate(
        held_questions=Subquery(
            under_way.filter(is_question=True).values(n=Func("id", function="COUNT", output_field=IntegerField()))
        ),
        held_cost=Subquery(under_way.values(total=Func("worst_case", function="SUM"))),
    )
    by_scope = {counter.scope: counter for counter in totals}
    packs = by_scope.get(PACKS) or zero()
    counted = by_scope.get(ORGANIZATION)
    month = counted or zero()
    held_questions, held_cost = (
        (counted.held_questions, counted.held_cost or Decimal(0)) if counted else (0, Decimal(0))
    )
    allowance = allowances.organization_allowance(terms, month, packs)
    return MonthUsage(
        questions=Meter(allowance.limit, month.questions - held_questions, held_questions),
        cost=Meter(allowances.budget(terms, month, packs), month.cost - held_cost, held_cost),
        pack_questions_left=allowances.packs_left(terms, packs),
        renews_at=allowance.renews_at,
    )


def by_day_and_course(first_day: date) -> QuerySet[Any, Any]:
    """The ledger's sums, by day in the organization's time zone."""
    since = datetime.combine(first_day, time.min, timezone.get_current_timezone())
    entries = Entry.objects.filter(created_at__gte=since).values("course_id", day=TruncDate("created_at"))
    return entries.order_by("day", "course_id").annotate(
        questions=Count("id", filter=Q(is_question=True)),
        calls=Count("id"),
        input=Sum("input_tokens"),
        output=Sum("output_tokens"),
        cache_read=Sum("cache_read_tokens"),
        cache_write=Sum(F("cache_write_5m_tokens") + F("cache_write_1h_tokens")),
        dollars=Sum("cost"),
    )
