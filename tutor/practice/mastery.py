"""Mastery of a topic: of the items tried, the share whose latest unaided answer was right."""

from dataclasses import dataclass
from typing import Any
from uuid import UUID

from django.db import transaction
from django.db.models import Count, Q, QuerySet

from retrieval import cascade
from retrieval.models import Document
from tenants.prepared import prepared
from tutor.courses.access import Seat
from tutor.courses.models import Course
from tutor.practice.access import cards_of, items_in_use, rounds_of
from tutor.practice.models import Card

WEAK_BELOW = 0.7
FEWEST_ANSWERS = 2  # One slip is no weakness.
REMEMBERED = 5


@dataclass(frozen=True)
class Mastery:
    topic: str  # A document's title, or a chapter of a long one.
    document_id: UUID
    chapter: str
    tried: int
    known: int
    learners: int

    @property
    def share(self) -> float:
        return self.known / self.tried

    @property
    def is_weak(self) -> bool:
        return self.tried >= FEWEST_ANSWERS and self.share < WEAK_BELOW


def mastery_of(seat: Seat) -> list[Mastery]:
    """The member's own, weakest first."""
    return by_topic(cards_of(seat))


def class_mastery(course: Course) -> list[Mastery]:
    """Of all its learners together, weakest first, in two queries. It checks nobody's rights."""
    return by_topic(Card.objects.filter(item__in=items_in_use(course), by_staff=False))


def by_topic(cards: QuerySet[Card]) -> list[Mastery]:
    topics = cards.exclude(known=None).values_list("item__document_id", "item__chapter")
    rows = list(topics.annotate(Count("id"), right=Count("id", Q(known=True)), people=Count("member", distinct=True)))
    titles = dict(Document.objects.filter(id__in={row[0] for row in rows}).values_list("id", "title"))
    found = [Mastery(row[1] or titles.get(row[0], ""), *row) for row in rows]
    return sorted(found, key=lambda mastery: (mastery.share, -mastery.tried, mastery.topic))


def weakest(topics: list[Mastery]) -> list[Mastery]:
    """All that the tutor is told about a learner."""
    return [topic for topic in topics if topic.is_weak][:REMEMBERED]


@prepared
def a_missed_card(member_id: UUID) -> QuerySet[Card, Any]:
    return Card.objects.filter(member_id=member_id, known=False).values_list("id")[:1]


def weak_topics(seat: Seat) -> list[Mastery]:
    """Asked at every question, so someone who has missed nothing costs one index look-up."""
    return weakest(mastery_of(seat)) if a_missed_card(seat.member.id) else []


@transaction.atomic
def forget(seat: Seat) -> None:
    """The member's answers, mastery and review schedule in this course."""
    cascade.delete(rounds_of(seat))
    Card.objects.filter(member=seat.member, item__course=seat.course).delete()
