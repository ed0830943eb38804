"""Which documents, items and rounds a member may practise with."""

from uuid import UUID

from django.db.models import F, QuerySet
from django.shortcuts import get_object_or_404

from retrieval.audience import readable_documents
from retrieval.models import Document
from tutor.courses.access import Seat
from tutor.courses.models import Course, Kind
from tutor.practice.models import Card, Item, Round, Step


def sources_of(seat: Seat) -> QuerySet[Document]:
    """Never an assignment, a key or a staff document, whoever asks."""
    return (
        readable_documents(seat.audience()).filter(material__kind=Kind.MATERIAL, staff_only=False).exclude(version=None)
    )


def source_named(seat: Seat, doc_id: str) -> Document:
    return get_object_or_404(sources_of(seat), doc_id=doc_id)


def items_in_use(course: Course) -> QuerySet[Item]:
    """Whoever may read their documents."""
    return Item.objects.filter(
        course=course,
        is_retired=False,
        version_id=F("document__version_id"),
        document__staff_only=False,
        document__material__kind=Kind.MATERIAL,
    )


def items_for(seat: Seat) -> QuerySet[Item]:
    return items_in_use(seat.course).filter(document__in=sources_of(seat))


def cards_of(seat: Seat) -> QuerySet[Card]:
    return Card.objects.filter(member=seat.member, item__in=items_for(seat))


def rounds_of(seat: Seat) -> QuerySet[Round]:
    return Round.objects.filter(member=seat.member, course=seat.course)


def round_in(seat: Seat, round_id: UUID) -> Round:
    return get_object_or_404(rounds_of(seat), id=round_id)


def steps_of(seat: Seat, round_: Round) -> list[Step]:
    """Without those whose item has since been retired, withdrawn or hidden."""
    return list(round_.steps.filter(item__in=items_for(seat)).select_related("item__document"))


def item_in(seat: Seat, item_id: UUID) -> Item:
    """For staff."""
    return get_object_or_404(seat.course.practice_items.select_related("document"), id=item_id)
