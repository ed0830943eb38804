"""Deleting questions and answers once they are older than the organization keeps them."""

import time
from datetime import datetime, timedelta
from uuid import UUID

from django.db import transaction
from django.db.models import Exists, OuterRef, Subquery
from django.db.models.functions import Left
from django.utils import timezone

from accounts import audit
from accounts.models import Member
from accounts.roles import require_admin
from tenants import chores
from tutor.chat.models import Conversation, Message
from tutor.chat.pipeline import TITLE_LENGTH
from tutor.courses.models import Course
from tutor.privacy.models import Keeping

BATCH = 500
# Other organizations' chores wait meanwhile.
TURN_SECONDS = 5


@transaction.atomic
def set_retention(days: int | None, *, by: Member) -> None:
    require_admin(by)
    was = Keeping.current().conversation_days
    if days != was:
        Keeping.objects.update_or_create(id=1, defaults={"conversation_days": days})
        audit.record("retention.changed", by=by, was=was, days=days)
    if days:
        enforce_next_hour()


def enforce_next_hour() -> None:
    chores.schedule(enforce, timezone.now().replace(minute=0, second=0, microsecond=0) + timedelta(hours=1))


def enforce() -> None:
    """The chore. It comes back every hour for as long as a period is set."""
    days = Keeping.current().conversation_days
    if not days:
        return
    cutoff, deadline, deleted = timezone.now() - timedelta(days=days), time.monotonic() + TURN_SECONDS, 0
    expired = Message.objects.filter(course=OuterRef("id"), created_at__lt=cutoff)
    courses = list(Course.objects.filter(Exists(expired)).values_list("id", flat=True))
    while courses and time.monotonic() < deadline:
        deleted += (count := delete_some(courses[-1], cutoff))
        if count < BATCH:
            courses.pop()
    if deleted:
        audit.record("retention.enforced", by=None, days=days, messages=deleted)
    if courses:
        chores.schedule(enforce, timezone.now())
    else:
        enforce_next_hour()


@transaction.atomic
def delete_some(course_id: UUID, cutoff: datetime) -> int:
    """Question by question, since a conversation that is still in use would otherwise be kept for ever."""
    expired = Message.objects.filter(course_id=course_id, created_at__lt=cutoff).order_by("created_at")
    owners = dict(expired.values_list("id", "conversation_id")[:BATCH])
    # Locked first, so that a question which is being added to one is seen, and keeps it.
    touched = Conversation.objects.filter(id__in=set(owners.values()))
    list(touched.select_for_update().order_by("id").values_list("id"))
    Message.objects.filter(id__in=owners).only("id").delete()
    left = Message.objects.filter(conversation=OuterRef("id"))
    touched.filter(~Exists(left)).delete()
    # A title repeats the first question.
    touched.update(title=Left(Subquery(left.order_by("created_at").values("question")[:1]), TITLE_LENGTH))
    return len(owners)
