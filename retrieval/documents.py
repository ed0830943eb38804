"""Changing, deleting and copying stored documents."""

from typing import Any
from uuid import uuid4

from django.db import transaction
from django.db.models import Q, QuerySet

from retrieval import files, queue, revisions, sharing, uploads, versions
from retrieval.index import api as index
from retrieval.models import Collection, Document, DocumentVersion, IngestJob
from retrieval.sharing import Access, AccessChanges
from retrieval.signals import document_removed


@transaction.atomic
def revise(
    document: Document, access: AccessChanges, *, title: str | None = None, metadata: dict[str, Any] | None = None
) -> Document:
    """Takes effect at once. The access given to an archive passes to its items, but opens none that was hidden."""
    document = versions.lock(document)
    uploads.describe(document, title, metadata)
    items = list(versions.locked_documents().filter(archive=document)) if access else []
    document.hidden_by_staff = access.get("staff_only", document.hidden_by_staff)
    give_access(document, access)
    for item in items:
        changes = access.copy()
        if (item.hidden_in_archive or item.hidden_by_staff) and not changes.get("staff_only"):
            changes.pop("staff_only", None)
        give_access(item, changes)
    return document


def give_access(document: Document, changes: AccessChanges) -> None:
    """Save a locked document. An upload of it that is still on its way will not undo these changes."""
    Access.of(document).changed(changes).give_to(document)
    document.save()
    for job in document.job_row().exclude(access={}):
        job.access |= sharing.to_json(changes)
        job.save(update_fields=["access"])
    revisions.announce(document)


@transaction.atomic
def remove(chosen: QuerySet[Document]) -> None:
    """Text, passages, vectors and files, and an archive's items. A worker that is busy with one loses its lease."""
    locked = versions.locked_documents().order_by("id")
    wholes = list(locked.filter(id__in=chosen.values("id"), archive=None))
    items = list(locked.filter(Q(archive__in=wholes) | Q(id__in=chosen.exclude(archive=None).values("id"))))
    doomed = [*items, *wholes]
    for document in doomed:
        document_removed.send(Document, document=document)
    stored = DocumentVersion.objects.filter(document__in=doomed).exclude(file="").only("document", "file")
    for version in stored:
        index.drop_passages(version)
    files.discard(*(version.file.name for version in stored))
    for document in doomed:  # One by one, since Django loads the versions that it deletes.
        document.delete()
    for collection_id in {document.collection_id for document in doomed}:
        revisions.advance(collection_id)
    if items:  # An archive's job may have been waiting for one of them.
        transaction.on_commit(queue.ask_for_turn)


@transaction.atomic
def copy(original: Document, into: Collection, access: Access, archive: Document | None) -> Document | None:
    """The version that search sees, with its vectors. None for a document that has no such version."""
    document = versions.locked_documents().filter(id=original.id).first()
    if not document:
        return None
    is_archive = document.items.exists()
    job = (document.job_row() if is_archive else IngestJob.objects.filter(version__in=document.version_row())).first()
    if not job:
        return None
    source, version = DocumentVersion.objects.only("document", "file").get(id=job.version_id), job.version

    document.id, version.id, job.id = uuid4(), uuid4(), uuid4()
    document._state.adding = version._state.adding = job._state.adding = True
    document.collection, document.archive, document.version_id, document.job_id = into, archive, None, job.id
    access.give_to(document)
    document.save()
    version.document = document
    if source.file:
        with source.file.open("rb") as content:
            version.file.save("copy", content, save=False)
    version.save()
    job.version, job.lease, job.attempts, job.access = version, None, 0, {}
    job.save()
    if not is_archive:
        index.copy_passages(source, version)
        versions.publish(document, job)
    if not job.is_finished:  # The copy finishes what the original had not.
        queue.announce_work()
    return document
