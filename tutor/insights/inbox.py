"""What a course's staff see of its gaps."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import datetime
from typing import Any
from uuid import UUID

from django.db.models import BigIntegerField, Count, Max, Min, Q, QuerySet
from django.db.models.functions import Cast
from django.shortcuts import get_object_or_404
from django.utils.text import Truncator

from accounts import audit
from accounts.models import Member
from retrieval.index.api import SearchFailed
from tenants.context import current_organization
from tutor.courses.access import Seat, staff_seat_in
from tutor.evaluation.reviewing import as_staff_read, asker_name
from tutor.insights.grouping import group_waiting, nearest_to
from tutor.insights.models import Ask, Gap, GapStatus
from tutor.insights.wording import with_messages, wording

LONGEST_QUESTION = 300
GROUPED_IN_A_REQUEST = 50
ABOVE_EVERY_ID = 2**40
REASONS = ("refused", "thumbed_down", "sent")


@dataclass(frozen=True)
class Entry:
    """A line of the inbox."""

    id: UUID
    status: str
    question: str
    count: int
    # Only where staff see names. Otherwise they could merge any question with one that was sent under a name, and
    # learn from this count whether one person asked both.
    learners: int | None
    refused: int
    thumbed_down: int
    sent: int
    last_asked_at: datetime


@dataclass(frozen=True)
class Asked:
    """One question of a gap, with no more of its asker than staff may know."""

    id: int
    message_id: UUID
    question: str
    asker: str | None
    note: str
    comment: str
    refused: bool
    thumbed_down: bool
    sent: bool
    created_at: datetime


def gap_for(member: Member, gap_id: UUID) -> tuple[Seat, Gap]:
    gap = get_object_or_404(Gap.objects.select_related("document__job"), id=gap_id)
    return staff_seat_in(member, gap.course_id), gap


def bring_up_to_date(seat: Seat) -> None:
    """If the embedder is down, what was grouped before can still be read and answered."""
    with suppress(SearchFailed):
        group_waiting(seat.course, GROUPED_IN_A_REQUEST)


def ranked_gaps(seat: Seat, status: str = GapStatus.OPEN, *, sent: bool = False) -> QuerySet[Any]:
    """Rows for `entries`. The most asked has the highest `place`, and no two have the same."""
    bring_up_to_date(seat)
    audit.record("gaps.listed", by=seat.member, target=seat.course)
    asks = Ask.objects.filter(course=seat.course, gap__course=seat.course, gap__status=status)
    rows = asks.values("gap").annotate(place=Cast(Count("id") * ABOVE_EVERY_ID - Min("id"), BigIntegerField()))
    if sent:
        rows = rows.alias(by_name=Count("id", filter=Q(sent=True))).filter(by_name__gt=0)
    return rows.order_by("-place")


def entries(gap_ids: Sequence[UUID]) -> list[Entry]:
    """In the order given. A gap whose questions have all been deleted has none."""
    reasons = {f"{name}_count": Count("id", filter=Q(**{name: True})) for name in REASONS}
    totals = {"asked": Count("id"), "learners": Count("member", distinct=True), "last": Max("created_at")}
    rows = (
        Ask.objects.filter(gap__in=gap_ids).values("gap", "gap__status").annotate(first=Min("id"), **totals, **reasons)
    )
    figures: dict[int, Any] = {row["first"]: row for row in rows}
    found = {}
    for ask in with_messages(Ask.objects.filter(id__in=figures)):
        row = figures[ask.id]
        found[row["gap"]] = Entry(
            id=row["gap"],
            status=row["gap__status"],
            question=Truncator(wording(ask.message)).chars(LONGEST_QUESTION),
            count=row["asked"],
            learners=row["learners"] if current_organization().staff_see_names else None,
            last_asked_at=row["last"],
            **{name: row[f"{name}_count"] for name in REASONS},
        )
    return [found[gap_id] for gap_id in gap_ids if gap_id in found]


def entry_of(seat: Seat, gap: Gap) -> Entry | None:
    audit.record("gap.read", by=seat.member, target=gap, course=str(seat.course.id))
    return next(iter(entries([gap.id])), None)


def similar_to(gap: Gap) -> list[Entry]:
    return entries(nearest_to(gap))


def asked(ask: Ask) -> Asked:
    message = ask.message
    return Asked(
        id=ask.id,
        message_id=message.id,
        question=as_staff_read(message.standalone, message),
        asker=asker_name(message),
        note=message.instructor_note,
        comment=as_staff_read(message.comment, message),
        refused=ask.refused,
        thumbed_down=ask.thumbed_down,
        sent=ask.sent,
        created_at=ask.created_at,
    )
