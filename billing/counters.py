"""Running totals. Adding to a row locks it until commit, which is what makes a reservation atomic.

To rule out deadlocks, every transaction takes them in one order: organization, course, member, packs, the
organization's day, everybody's day.
"""

from datetime import UTC, datetime
from decimal import Decimal
from typing import Any, TypeVar
from uuid import UUID

from django.db import connection
from django.db.models import Model, Q, QuerySet

from billing.ledger.models import Counter, Reservation
from billing.models import DailySpend
from tenants.prepared import prepared

Row = TypeVar("Row", bound=Model)

ORGANIZATION = "organization"
PACKS = "packs"
EACH_LEARNER = "each learner"
ALL_TIME = datetime(2000, 1, 1, tzinfo=UTC)


def course_scope(course_id: UUID | None) -> str:
    return f"course {course_id}"


def member_scope(member_id: UUID | None) -> str:
    return f"member {member_id}"


def add(table: type[Row], keys: list[dict[str, Any]], **amounts: int | Decimal) -> list[Row]:
    """Add to the rows with these keys, making those that are missing. The ORM's upsert can only overwrite."""
    name, columns = table._meta.db_table, [*keys[0], *amounts]
    values = ", ".join([f"({', '.join(['%s'] * len(columns))})"] * len(keys))
    sums = ", ".join(f"{column} = {name}.{column} + excluded.{column}" for column in amounts)
    fields = [field.column for field in table._meta.concrete_fields]
    with connection.cursor() as cursor:
        cursor.execute(
            f"INSERT INTO {name} ({', '.join(columns)}) VALUES {values} "
            f"ON CONFLICT ({', '.join(keys[0])}) DO UPDATE SET {sums} RETURNING {', '.join(map(str, fields))}",
            [value for key in keys for value in (*key.values(), *amounts.values())],
        )
        return [table(*row) for row in cursor.fetchall()]


def count(reservation: Reservation, **amounts: int | Decimal) -> dict[str, Counter]:
    """Add to the reservation's organization, course and member. Returns their new totals by scope."""
    keys = [
        {"scope": ORGANIZATION, "start": reservation.month_start},
        {"scope": course_scope(reservation.course_id), "start": reservation.month_start},
        {"scope": member_scope(reservation.member_id), "start": reservation.day_start},
    ]
    return {counter.scope: counter for counter in add(Counter, keys, **amounts)}


def count_packs(**amounts: int | Decimal) -> Counter:
    """Returns all that has ever been taken from packs."""
    return add(Counter, [{"scope": PACKS, "start": ALL_TIME}], **amounts)[0]


@prepared
def current(course: str, month_start: datetime, member: str, day_start: datetime) -> QuerySet[Counter]:
    """The totals of the organization, of its packs, and of these two scopes."""
    monthly = Q(scope__in=[ORGANIZATION, course], start=month_start)
    return Counter.objects.filter(monthly | Q(scope=member, start=day_start) | Q(scope=PACKS))


def zero() -> Counter:
    return Counter(questions=0, from_packs=0)


def count_spend(reservation: Reservation, cost: Decimal) -> Decimal:
    return add(DailySpend, [{"day": reservation.created_at.astimezone(UTC).date()}], cost=cost)[0].cost
