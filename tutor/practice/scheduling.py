"""When an item comes back, by the FSRS algorithm."""

from datetime import datetime, timedelta
from typing import Any, cast

import fsrs
from django.utils import timezone

from tutor.courses.access import Seat
from tutor.practice.models import Card, Item

RETRY = timedelta(minutes=1)
# A course lasts a term or two, so nothing is put off for longer.
SCHEDULER = fsrs.Scheduler(learning_steps=[RETRY], relearning_steps=[RETRY], maximum_interval=180)


def due_by() -> datetime:
    """A little ahead, so that nobody has to wait a minute to go over what they have just missed."""
    return timezone.now() + 2 * RETRY


def record_review(seat: Seat, item: Item, rating: fsrs.Rating, *, known: bool | None) -> None:
    """In a transaction. `known` is None for an answer that does not count for mastery."""
    card, _ = Card.objects.select_for_update().get_or_create(member=seat.member, item=item)
    memory = fsrs.Card.from_dict(cast(Any, card.schedule)) if card.schedule else fsrs.Card(card_id=card.id)
    memory, _ = SCHEDULER.review_card(memory, rating, timezone.now())
    card.schedule, card.due_at, card.by_staff = memory.to_dict(), memory.due, seat.is_staff or seat.is_preview
    card.known = card.known if known is None else known
    card.save()
