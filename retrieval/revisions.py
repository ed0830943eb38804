"""One cheap value that tells a cache whether a collection is still as it was."""

from uuid import UUID

from django.db.models import F, Subquery
from django.utils import timezone

from retrieval.models import Collection, Document
from retrieval.signals import document_changed


def revision_of(collection_id: UUID) -> str:
    """Differs after any change to a document's text, details or access, and once a release time has passed."""
    unreleased = Document.objects.filter(collection_id=collection_id, release_at__gt=timezone.now())
    next_release = Subquery(unreleased.order_by("release_at").values("release_at")[:1])
    revision, at = Collection.objects.values_list("revision", next_release).get(id=collection_id)
    return f"{revision}-{at.timestamp() if at else 0}"


def advance(collection_id: UUID) -> None:
    """This locks the collection's row, so call it late in a transaction, and after locking any documents."""
    Collection.objects.filter(id=collection_id).update(revision=F("revision") + 1)


def announce(document: Document, *, text_changed: bool = False) -> None:
    document_changed.send(Document, document=document, text_changed=text_changed)
    advance(document.collection_id)
