"""An organization's usage, with its courses' titles: for the page, the export and the API."""

from collections import defaultdict
from dataclasses import dataclass
from datetime import date, datetime, timedelta
from typing import Any
from uuid import UUID

from django.utils import formats, timezone
from django.utils.translation import gettext as _

from accounts.models import Role
from billing import allowances, limits, quotas, usage
from billing.counters import EACH_LEARNER, course_scope
from billing.ledger.models import Cap, Counter
from billing.terms import Terms, current_terms
from billing.usage import Meter
from retrieval.storage import stored_pages
from tutor.courses.models import Course
from tutor.site.charts import Series

DAILY_COLUMNS = {
    "day": "day",
    "course_id": "course_id",
    "course": "course",
    "questions": "questions",
    "model_calls": "calls",
    "input_tokens": "input",
    "output_tokens": "output",
    "cache_read_tokens": "cache_read",
    "cache_write_tokens": "cache_write",
    "cost": "dollars",
}
MOST_COLUMNS = 31


@dataclass(frozen=True)
class Summary:
    terms: Terms
    questions: Meter
    cost: Meter
    learners: Meter
    pages: Meter
    pack_questions_left: int
    renews_at: datetime | None


@dataclass(frozen=True)
class CourseUsage:
    id: UUID
    title: str
    questions: int
    monthly_limit: int | None


@dataclass(frozen=True)
class Limits:
    learner_daily_limit: int | None
    usual_learner_daily_limit: int
    courses: list[CourseUsage]


def summary() -> Summary:
    quotas.expire()
    terms = current_terms()
    return Summary(
        terms=terms,
        learners=Meter(terms.learners, limits.member_count(Role.LEARNER), 0),
        pages=Meter(terms.pages, stored_pages(), 0),
        **vars(usage.this_month(terms)),
    )


def own_limits(terms: Terms) -> Limits:
    caps = dict(Cap.objects.values_list("scope", "questions"))
    this_month = Counter.objects.filter(start=terms.month.start, scope__startswith="course")
    taken = dict(this_month.values_list("scope", "questions"))
    courses = [
        CourseUsage(course.id, course.title, taken.get(course_scope(course.id), 0), caps.get(course_scope(course.id)))
        for course in Course.objects.order_by("title")
    ]
    courses.sort(key=lambda course: -course.questions)
    return Limits(caps.get(EACH_LEARNER), allowances.usual_daily_limit(terms), courses)


def first_of_last(days: int) -> date:
    return timezone.localdate() - timedelta(days=days - 1)


def daily(days: int) -> list[dict[str, Any]]:
    """A row for each day and course that had a model call."""
    titles: dict[UUID | None, str] = {None: "", **dict(Course.objects.values_list("id", "title"))}
    rows = usage.by_day_and_course(first_of_last(days))
    titled = (row | {"course": titles.get(row["course_id"], _("Deleted course"))} for row in rows)
    return [{column: row[source] for column, source in DAILY_COLUMNS.items()} for row in titled]


def questions_over_time(days: int) -> tuple[list[str], list[Series]]:
    """By day or, over a longer time, by weeks that end today."""
    width = 1 if days <= MOST_COLUMNS else 7
    columns = days // width
    first_day = first_of_last(columns * width)
    counts: dict[tuple[UUID, str], list[int]] = defaultdict(lambda: [0] * columns)
    for row in daily(columns * width):
        if row["questions"]:
            column = min(columns - 1, (row["day"] - first_day).days // width)
            counts[row["course_id"], row["course"]][column] += row["questions"]
    labels = [formats.date_format(first_day + timedelta(days=column * width), "j M") for column in range(columns)]
    return labels, [Series(title, values) for (_id, title), values in counts.items()]
