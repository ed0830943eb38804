"""What staff decide about teaching. Each change advances the course's revision, which every cache is keyed by."""

from dataclasses import dataclass
from datetime import datetime
from uuid import UUID

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts import audit
from billing.limits import require_active
from retrieval import revisions
from retrieval.models import Document
from tutor.courses.access import Seat, documents_of
from tutor.courses.documents import update_document
from tutor.courses.models import Kind, Visibility
from tutor.teaching.models import AnswerKey, Pause, Teaching


@transaction.atomic
def set_teaching(seat: Seat, *, style: str | None = None, instructions: str | None = None) -> Teaching:
    """What is left out stays as it is."""
    seat.require_instructor()
    require_active()
    teaching = Teaching.of(seat.course.id)
    teaching.style = style or teaching.style
    teaching.instructions = teaching.instructions if instructions is None else instructions
    teaching.save()
    audit.record("teaching.changed", by=seat.member, target=seat.course, style=teaching.style)
    revisions.advance(seat.course.collection_id)
    return teaching


def pauses_of(seat: Seat) -> QuerySet[Pause]:
    return seat.course.pauses.filter(ends_at__gt=timezone.now())


@transaction.atomic
def add_pause(seat: Seat, *, ends_at: datetime, starts_at: datetime | None = None, reason: str = "") -> Pause:
    seat.require_staff()
    starts_at = starts_at or timezone.now()
    if ends_at <= max(starts_at, timezone.now()):
        raise ValidationError({"ends_at": _("The end must be in the future, and after the start.")})
    pause = Pause.objects.create(course=seat.course, starts_at=starts_at, ends_at=ends_at, reason=reason)
    times = {"starts_at": starts_at.isoformat(), "ends_at": ends_at.isoformat()}
    audit.record("teaching.paused", by=seat.member, target=seat.course, **times)
    revisions.advance(seat.course.collection_id)
    return pause


@transaction.atomic
def cancel_pause(seat: Seat, pause_id: UUID) -> None:
    seat.require_staff()
    get_object_or_404(seat.course.pauses, id=pause_id).delete()
    audit.record("teaching.pause_cancelled", by=seat.member, target=seat.course)
    revisions.advance(seat.course.collection_id)


@dataclass(frozen=True)
class Assigned:
    document: Document
    key: Document | None

    @property
    def due_at(self) -> datetime | None:
        return self.document.material.due_at

    @property
    def gets_hints(self) -> bool:
        return not self.due_at or self.due_at > timezone.now()

    @property
    def key_release_at(self) -> datetime | None:
        return self.key.release_at if self.key and not self.key.staff_only else None

    @property
    def key_is_released(self) -> bool:
        return bool(self.key and not self.key.staff_only and not self.key.awaits_release)


def assignments_of(seat: Seat) -> list[Assigned]:
    seat.require_staff()
    documents = list(documents_of(seat).filter(material__kind=Kind.ASSIGNMENT).order_by("material__due_at", "title"))
    links = AnswerKey.objects.filter(assignment__in=documents, key__material__kind=Kind.ANSWER_KEY)
    keys = {link.assignment_id: link.key for link in links.select_related("key")}
    return [Assigned(document, keys.get(document.id)) for document in documents]


@transaction.atomic
def set_assignment(
    seat: Seat,
    document: Document,
    *,
    due_at: datetime | None = None,
    key: Document | None = None,
    key_release_at: datetime | None = None,
) -> Assigned:
    """With no release time, the key is for staff only. A key that is unlinked keeps its access as it is."""
    seat.require_instructor()
    if key == document:
        raise ValidationError({"key": _("An assignment cannot be its own key.")})
    if document.material.kind == Kind.ANSWER_KEY:
        raise ValidationError(_("This document is an answer key, so it cannot be an assignment."))
    if key_release_at and not key:
        raise ValidationError({"key": _("Choose the key that is to be released.")})
    if key_release_at and due_at and key_release_at < due_at:
        raise ValidationError({"key_release_at": _("The key would be released before the assignment is due.")})
    update_document(seat, document, kind=Kind.ASSIGNMENT, due_at=due_at)
    AnswerKey.objects.filter(assignment=document).delete()
    if key:
        visibility = Visibility.LEARNERS if key_release_at else Visibility.STAFF
        key = update_document(seat, key, kind=Kind.ANSWER_KEY, visibility=visibility, release_at=key_release_at)
        AnswerKey.objects.create(assignment=document, key=key)
    return Assigned(documents_of(seat).get(id=document.id), key)
