"""Changing who may read a document."""

from collections.abc import Collection, Mapping
from dataclasses import asdict, dataclass, replace
from datetime import datetime
from typing import Any, TypedDict, cast
from uuid import UUID

from django.utils import timezone

from retrieval import revisions
from retrieval.models import Document, IngestJob


class AccessChanges(TypedDict, total=False):
    """What is left out stays as it is."""

    staff_only: bool
    groups: list[UUID]
    release_at: datetime | None


@dataclass(frozen=True)
class Access:
    staff_only: bool
    groups: list[UUID]
    release_at: datetime | None

    @classmethod
    def of(cls, document: Document) -> "Access":
        return cls(document.staff_only, document.groups, document.release_at)

    def changed(self, changes: AccessChanges) -> "Access":
        return replace(self, **changes)

    def narrowed_by(self, other: "Access") -> "Access":
        """Admits only those whom both admit."""
        limited = bool(self.groups and other.groups)
        shared = [group for group in self.groups if group in other.groups]
        return Access(
            staff_only=self.staff_only or other.staff_only or (limited and not shared),
            groups=shared or self.groups or other.groups,
            release_at=max(filter(None, (self.release_at, other.release_at)), default=None),
        )

    def without_repeated_limits(self, changes: AccessChanges) -> AccessChanges:
        """Clients send every field back. A limit that an archive has already must not replace its items' own."""
        kept = changes.copy()
        if set(changes.get("groups", ())) == set(self.groups):
            kept.pop("groups", None)
        if changes.get("release_at") == self.release_at:
            kept.pop("release_at", None)
        return kept

    def give_to(self, document: Document) -> None:
        document.staff_only, document.groups, document.release_at = self.staff_only, self.groups, self.release_at

    def as_changes(self) -> AccessChanges:
        return AccessChanges(**asdict(self))  # type: ignore[typeddict-item]

    def changes_from(self, before: "Access") -> AccessChanges:
        changes = {name: value for name, value in asdict(self).items() if value != getattr(before, name)}
        return cast(AccessChanges, changes)


def to_json(changes: AccessChanges) -> dict[str, Any]:
    stored: dict[str, Any] = dict(changes)
    if "groups" in changes:
        stored["groups"] = [str(group) for group in changes["groups"]]
    if release_at := changes.get("release_at"):
        stored["release_at"] = release_at.isoformat()
    return stored


def from_json(stored: dict[str, Any]) -> AccessChanges:
    changes = AccessChanges()
    if "staff_only" in stored:
        changes["staff_only"] = stored["staff_only"]
    if "groups" in stored:
        changes["groups"] = [UUID(group) for group in stored["groups"]]
    if "release_at" in stored:
        changes["release_at"] = stored["release_at"] and datetime.fromisoformat(stored["release_at"])
    return changes


def note_choice(document: Document, changes: AccessChanges) -> None:
    """These changes were made to this very document, and did not just pass to it from its archive. Nothing is saved."""
    document.hidden_by_staff = changes.get("staff_only", document.hidden_by_staff)


def keep_shut(shut: Collection[Document]) -> None:
    """Opening an archive will not open these, except those that were shut along with it. Nothing is saved."""
    ids = {document.id for document in shut}
    for document in shut:
        if document.archive_id not in ids:
            note_choice(document, {"staff_only": True})


def give_access(changes: Mapping[Document, AccessChanges]) -> None:
    """To locked documents. An upload of one that is still on its way will not undo its changes."""
    for document, own in changes.items():
        Access.of(document).changed(own).give_to(document)
        document.updated_at = timezone.now()
    Document.objects.bulk_update(changes, ["staff_only", "hidden_by_staff", "groups", "release_at", "updated_at"])
    by_job = {document.job_id: own for document, own in changes.items()}
    waiting = list(IngestJob.objects.filter(id__in=list(filter(None, by_job))).exclude(access={}))
    for job in waiting:
        job.access |= to_json(by_job[job.id])
    IngestJob.objects.bulk_update(waiting, ["access"])
    revisions.announce(*changes)
