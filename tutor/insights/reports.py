"""A course's charts. They are about learners' questions only, and name nobody."""

from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from typing import Any
from uuid import UUID

from django.core.cache import cache
from django.db.models import Exists, OuterRef, Q, QuerySet, Sum
from django.utils import timezone

from retrieval.audience import readable_documents
from retrieval.models import Document
from retrieval.revisions import revision_of
from retrieval.spans import Cited, standing_of
from tutor.chat.models import Message, Outcome, place_in
from tutor.courses.access import Seat
from tutor.courses.listing import in_reading_order
from tutor.courses.models import Course, CourseRole
from tutor.evaluation.reviewing import ABOUT_THE_COURSE
from tutor.insights.counting import count_waiting
from tutor.insights.models import DayTally, PassageTally, Topic, TopicTally
from tutor.practice.mastery import Mastery, class_mastery

PERIODS = (7, 30, 91, 364)
TOP = 10
# A class with more cards than this has its mastery worked out every few minutes, not at every look.
MANY_CARDS = 2000
MASTERY_SECONDS = 600
# A total of fewer is one learner's result, or gives it away to whoever knows the other's.
FEWEST_LEARNERS = 3


@dataclass(frozen=True)
class Day:
    day: date
    answered: int
    quoted: int
    refused: int


@dataclass(frozen=True)
class AskedTopic:
    document_id: UUID
    title: str
    heading: str
    count: int


@dataclass(frozen=True)
class CitedPassage:
    document_id: UUID
    title: str
    page: int | None
    place: str
    quote: str
    count: int


@dataclass(frozen=True)
class Insights:
    learners: int
    active_learners: int
    activity: list[Day]
    topics: list[AskedTopic]
    passages: list[CitedPassage]
    mastery: list[Mastery]

    @property
    def questions(self) -> int:
        return sum(day.answered + day.quoted + day.refused for day in self.activity)

    @property
    def refused(self) -> int:
        return sum(day.refused for day in self.activity)


def insights_of(seat: Seat, days: int) -> Insights:
    """Activity and topics are of the last `days`, and the rest of the course's whole life."""
    seat.require_instructor()
    course, first = seat.course, timezone.localdate() - timedelta(days=days - 1)
    count_waiting(course.id)
    learners = course.enrolments.filter(role=CourseRole.LEARNER)
    since = timezone.make_aware(datetime.combine(first, time.min))
    asked = Message.objects.filter(course=course, intent__in=ABOUT_THE_COURSE, created_at__gte=since)
    own = asked.filter(conversation__course=course, conversation__member=OuterRef("member"))
    return Insights(
        learners=learners.count(),
        active_learners=learners.filter(Exists(own)).count(),
        activity=activity(course, first, days),
        topics=topics(course, first),
        passages=passages(seat),
        mastery=mastery(course),
    )


def activity(course: Course, first: date, days: int) -> list[Day]:
    tallies = DayTally.objects.filter(course=course, day__gte=first).values_list("day", "outcome", "count")
    counts = {(day, outcome): count for day, outcome, count in tallies}
    return [
        Day(day, **{outcome: counts.get((day, outcome), 0) for outcome in Outcome.values})
        for day in (first + timedelta(days=offset) for offset in range(days))
    ]


def topics(course: Course, first: date) -> list[AskedTopic]:
    tallies = TopicTally.objects.filter(course=course, day__gte=first)
    counts = dict(tallies.values_list("topic").annotate(total=Sum("count")).order_by("-total", "topic")[:TOP])
    named = Topic.objects.filter(id__in=counts).values_list("id", "document_id", "document__title", "heading")
    found = {id_: AskedTopic(document_id, title, heading, counts[id_]) for id_, document_id, title, heading in named}
    return [found[id_] for id_ in counts if id_ in found]


def passages(seat: Seat) -> list[CitedPassage]:
    """Those that a newer upload no longer holds are left out."""
    most = PassageTally.objects.filter(course=seat.course).select_related("document").order_by("-count", "id")
    tallies = list(most[: 3 * TOP])
    cited = [Cited(each.version_id, (each.start, each.end), each.quote) for each in tallies]
    replaced = [one for one, each in zip(cited, tallies, strict=True) if each.version_id != each.document.version_id]
    standings = standing_of(seat.audience(), replaced) if replaced else []
    gone = {one for one, standing in zip(replaced, standings, strict=True) if not standing.span}
    return [
        CitedPassage(
            each.document_id,
            each.document.title,
            each.page,
            place_in(each.document.source, each.page),
            each.quote,
            each.count,
        )
        for one, each in zip(cited, tallies, strict=True)
        if one not in gone
    ][:TOP]


def never_cited(seat: Seat) -> QuerySet[Any]:
    """Of the documents that some learner can read now."""
    seat.require_instructor()
    count_waiting(seat.course.id)
    released = Q(release_at=None) | Q(release_at__lte=timezone.now())
    documents: QuerySet[Document] = readable_documents(seat.audience()).filter(released, staff_only=False)
    cited = PassageTally.objects.filter(document=OuterRef("id"))
    return in_reading_order(documents.exclude(version=None).filter(~Exists(cited)))


def mastery(course: Course) -> list[Mastery]:
    key = f"class-mastery:{course.id}:{revision_of(course.collection_id)}"
    found: list[Mastery] | None = cache.get(key)
    if found is None:
        found = class_mastery(course)
        if sum(topic.tried for topic in found) > MANY_CARDS:
            cache.set(key, found, MASTERY_SECONDS)
    return [topic for topic in found if topic.learners >= FEWEST_LEARNERS]
