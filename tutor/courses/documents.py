"""What instructors do with a course's documents."""

from collections.abc import Sequence
from datetime import datetime
from typing import Any, TypedDict, Unpack
from uuid import UUID

from django.core.exceptions import ValidationError
from django.core.files import File
from django.core.files.base import ContentFile
from django.db import transaction
from django.db.models import QuerySet
from django.utils.translation import gettext as _

from accounts import audit
from accounts.models import AuditEntry
from billing.limits import check_pages, require_active
from retrieval import documents, jobs, uploads
from retrieval.models import Document, IngestJob
from retrieval.names import clean_name
from retrieval.readers.formats import FORMATS, is_archive, suffix_of
from retrieval.sharing import AccessChanges
from retrieval.storage import stored_pages
from tutor.courses.access import Seat
from tutor.courses.courses import keep_from_deletion, require_open
from tutor.courses.models import Kind, Material, Visibility
from tutor.courses.stray_limits import refuse_limits_in_metadata

MATERIAL_FIELDS = ("kind", "pinned", "due_at")


class Details(TypedDict, total=False):
    """What is left out stays as it is, or takes its default."""

    title: str
    metadata: dict[str, Any]
    visibility: str
    groups: list[UUID]
    release_at: datetime | None
    kind: str
    pinned: bool
    due_at: datetime | None


def upload_document(
    seat: Seat, file: File, *, doc_id: str | None = None, name: str = "", **details: Unpack[Details]
) -> IngestJob:
    """Add a file or, given the `doc_id` of a document, replace that. The document is `job.version.document`."""
    return store(seat, file, name or file.name or "", "", doc_id, details)


def write_note(
    seat: Seat, source: str, content: str, *, doc_id: str | None = None, **details: Unpack[Details]
) -> IngestJob:
    """Add text as a document. It is Markdown, unless `source` ends like another kind of text file."""
    suffix = suffix_of(clean_name(source))
    is_text = suffix in FORMATS and FORMATS[suffix].container == "text"
    return store(seat, ContentFile(content.encode()), source, suffix if is_text else ".md", doc_id, details)


def store(seat: Seat, file: File, name: str, suffix: str, doc_id: str | None, details: Details) -> IngestJob:
    seat.require_instructor()
    require_open(seat.course)
    if doc_id:  # It may replace a document, and then fit. The job decides.
        require_active()
    else:
        with transaction.atomic():  # Its own, so that the plan's lock is not held while a large file is stored.
            check_pages(stored_pages, 1)
    access = access_changes(seat, details)
    upload = uploads.Upload(file, name, doc_id, details.get("title"), details.get("metadata"), access, suffix=suffix)
    with transaction.atomic():
        keep_from_deletion(seat.course)
        job = uploads.store(seat.course.collection, upload)
        document = job.version.document
        fields = material_changes(details) | {"course": seat.course, "is_note": bool(suffix)}
        if is_archive(job.version.file_name):
            pass_to_items(document, details)
        Material.objects.update_or_create(document=document, defaults=fields)
        audit.record(
            "document.uploaded", by=seat.member, target=document, course=str(seat.course.id), **logged(details)
        )
    return job


@transaction.atomic
def update_document(seat: Seat, document: Document, **details: Unpack[Details]) -> Document:
    seat.require_instructor()
    access = access_changes(seat, details)
    document = documents.revise(document, access, title=details.get("title"), metadata=details.get("metadata"))
    pass_to_items(document, details)
    Material.objects.filter(document=document).update(**material_changes(details))
    audit.record("document.changed", by=seat.member, target=document, course=str(seat.course.id), **logged(details))
    return document


@transaction.atomic
def set_visibility(seat: Seat, chosen: Sequence[Document], visibility: str) -> None:
    seat.require_instructor()
    record_each("document.changed", seat, chosen, visibility=visibility)
    documents.share(rows_of(chosen), access_changes(seat, {"visibility": visibility}))


@transaction.atomic
def delete_documents(seat: Seat, *chosen: Document) -> None:
    seat.require_instructor()
    record_each("document.deleted", seat, chosen)
    documents.remove(rows_of(chosen))


def rows_of(chosen: Sequence[Document]) -> QuerySet[Document]:
    return Document.objects.filter(id__in=[document.id for document in chosen])


def record_each(action: str, seat: Seat, chosen: Sequence[Document], **details: object) -> None:
    AuditEntry.objects.bulk_create(
        audit.entry(action, by=seat.member, target=each, course=str(seat.course.id), **details) for each in chosen
    )


@transaction.atomic
def cancel_upload(seat: Seat, document: Document) -> None:
    seat.require_instructor()
    jobs.cancel(document)
    audit.record("document.cancelled", by=seat.member, target=document, course=str(seat.course.id))


@transaction.atomic
def retry_upload(seat: Seat, document: Document) -> None:
    seat.require_instructor()
    require_open(seat.course)
    require_active()
    jobs.retry(document)
    audit.record("document.retried", by=seat.member, target=document, course=str(seat.course.id))


def access_changes(seat: Seat, details: Details) -> AccessChanges:
    refuse_limits_in_metadata(seat.course, details)
    changes = AccessChanges()
    if "visibility" in details:
        changes["staff_only"] = details["visibility"] == Visibility.STAFF
    elif details.get("kind") == Kind.ANSWER_KEY:
        changes["staff_only"] = True
    if "release_at" in details:
        changes["release_at"] = details["release_at"]
    if "groups" in details:
        changes["groups"] = groups = sorted(set(details["groups"]))
        if groups and seat.course.groups.filter(id__in=groups).count() != len(groups):
            raise ValidationError({"groups": _("One of these is not a group of this course.")})
    return changes


def material_changes(details: Details) -> dict[str, Any]:
    return {name: value for name, value in details.items() if name in MATERIAL_FIELDS}


def pass_to_items(archive: Document, details: Details) -> None:
    """Before the archive's own row changes. A value that it has already leaves the items' own as they are."""
    for name, value in details.items():
        if name in ("kind", "due_at"):
            changing = Material.objects.filter(document=archive).exclude(**{name: value}).values("document")
            Material.objects.filter(document__archive__in=changing).update(**{name: value})


def logged(details: Details) -> dict[str, Any]:
    """For the audit log, which holds no course text."""

    def shown(name: str, value: object) -> object:
        if name in ("title", "metadata"):
            return "changed"
        if isinstance(value, list):
            return [str(each) for each in value]
        return value.isoformat() if isinstance(value, datetime) else value

    return {name: shown(name, value) for name, value in details.items()}
