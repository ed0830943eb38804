"""Changing and deleting stored documents."""

from typing import Any

from django.db import transaction
from django.db.models import Q, QuerySet

from retrieval import cascade, files, queue, revisions, sharing, uploads, versions
from retrieval.index import api as index
from retrieval.models import Document, DocumentVersion
from retrieval.sharing import Access, AccessChanges
from retrieval.signals import documents_removed


@transaction.atomic
def revise(
    document: Document, access: AccessChanges, *, title: str | None = None, metadata: dict[str, Any] | None = None
) -> Document:
    """Takes effect at once."""
    document = versions.lock(document)
    uploads.describe(document, title, metadata)
    document.save()
    share_locked([document], Access.of(document).without_repeated_limits(access))
    return document


@transaction.atomic
def share(chosen: QuerySet[Document], access: AccessChanges) -> None:
    share_locked(list(versions.locked_in_order().filter(id__in=chosen.values("id"))), access)


def share_locked(documents: list[Document], access: AccessChanges) -> None:
    """The access given to an archive passes to its items, but opens none that was hidden."""
    for document in documents:
        sharing.note_choice(document, access)
    for_hidden = access.copy()
    if not for_hidden.get("staff_only"):
        for_hidden.pop("staff_only", None)
    changes = dict.fromkeys(documents, access)
    for item in versions.locked_in_order().filter(archive__in=documents) if access else []:
        changes.setdefault(item, for_hidden if item.hidden_in_archive or item.hidden_by_staff else access)
    sharing.give_access(changes)


@transaction.atomic
def remove(chosen: QuerySet[Document]) -> None:
    """Text, passages, vectors and files, and an archive's items. A worker that is busy with one loses its lease."""
    locked = versions.locked_in_order()
    wholes = list(locked.filter(id__in=chosen.values("id"), archive=None))
    items = list(locked.filter(Q(archive__in=wholes) | Q(id__in=chosen.exclude(archive=None).values("id"))))
    if not (doomed := [*items, *wholes]):
        return
    documents_removed.send(Document, documents=doomed)
    stored = DocumentVersion.objects.filter(document__in=doomed).exclude(file="").only("document", "file")
    index.drop_passages(*stored)
    files.discard(*(version.file.name for version in stored))
    cascade.delete(Document.objects.filter(id__in=[document.id for document in doomed]))
    for collection_id in {document.collection_id for document in doomed}:
        revisions.advance(collection_id)
    if items:  # An archive's job may have been waiting for one of them.
        transaction.on_commit(queue.ask_for_turn)
