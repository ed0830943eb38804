"""One cheap value that tells a cache whether a collection is still as it was."""

from uuid import UUID

from django.db import connection
from django.db.models import F
from django.utils import timezone

from retrieval.models import Collection, Document
from retrieval.signals import documents_changed

# Every question asks this, and the ORM takes several times as long to write it as PostgreSQL to answer.
REVISION = """
    SELECT (SELECT revision FROM retrieval_collection WHERE id = %(id)s), min(release_at)
    FROM retrieval_document WHERE collection_id = %(id)s AND release_at > %(now)s
"""


def revision_of(collection_id: UUID) -> str:
    """Differs after any change to a document's text, details or access, and once a release time has passed."""
    with connection.cursor() as cursor:
        cursor.execute(REVISION, {"id": collection_id, "now": timezone.now()})
        revision, at = cursor.fetchone()
    return f"{revision}-{at.timestamp() if at else 0}"


def advance(collection_id: UUID) -> None:
    """This locks the collection's row, so call it late in a transaction, and after locking any documents."""
    Collection.objects.filter(id=collection_id).update(revision=F("revision") + 1)


def announce(*documents: Document, text_changed: bool = False) -> None:
    documents_changed.send(Document, documents=documents, text_changed=text_changed)
    for collection_id in {document.collection_id for document in documents}:
        advance(collection_id)
