"""What each organization has cost and brought in this calendar month, from the shared tables alone."""

from datetime import UTC
from decimal import Decimal
from typing import Any

from django.db.models import Case, DecimalField, Expression, F, IntegerField, OuterRef, QuerySet, Subquery, Sum, When
from django.db.models.expressions import Combinable
from django.db.models.functions import Coalesce
from django.utils import timezone

from billing.models import Account, DailyUsage, Purchase
from billing.terms import CALENDAR, month_from

DOLLARS: "DecimalField[Decimal, Decimal]" = DecimalField(max_digits=24, decimal_places=14)


def with_figures(accounts: QuerySet[Account]) -> QuerySet[Account]:
    now = timezone.now()
    start = month_from(CALENDAR, now).start
    days = DailyUsage.objects.filter(account=OuterRef("pk"), day__gte=start.date()).values("account")
    packs = Purchase.objects.filter(account=OuterRef("pk"), created_at__gte=start).values("account")
    subscription = Case(When(is_disputed=False, then="monthly_revenue"), default=Decimal(0))
    grant = Case(When(granted_until__gte=now.astimezone(UTC).date(), then="granted_revenue"), default=Decimal(0))
    return accounts.annotate(
        month_questions=Coalesce(
            Subquery(days.annotate(n=Sum("questions")).values("n")), 0, output_field=IntegerField()
        ),
        month_cost=total(days, F("cost")),
        month_savings=total(days, F("cache_savings")),
        month_revenue=subscription + grant + total(packs, F("amount") * F("kept_share")),
        month_margin=F("month_revenue") - F("month_cost"),
    )


def total(rows: QuerySet[Any, Any], amount: Combinable) -> Expression:
    return Coalesce(Subquery(rows.annotate(total=Sum(amount)).values("total")), Decimal(0), output_field=DOLLARS)
