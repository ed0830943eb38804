"""Which version of a document search sees. Every function here expects the document's row to be locked."""

from uuid import UUID

from django.db.models import F, QuerySet
from django.shortcuts import get_object_or_404
from django.utils import timezone
from django.utils.translation import gettext as _

from retrieval import files, sharing
from retrieval.index import api as index
from retrieval.models import TEXT_FIELDS, UNFINISHED, Document, DocumentVersion, IngestJob, Status
from retrieval.names import title_from
from retrieval.revisions import announce
from retrieval.sharing import Access

NO_TEXT: dict[str, object] = {"text": "", "blocks": [], "page_count": None, "pages": 0, "page_labels": {}}


def locked_documents() -> QuerySet[Document]:
    """The order of locks is: archives, other documents, their jobs, and the collection last."""
    return Document.objects.select_for_update(no_key=True, of=["self"])


def locked_in_order() -> QuerySet[Document]:
    """For locking several, so that two such transactions cannot each wait for the other."""
    return locked_documents().order_by(F("archive").asc(nulls_first=True), "created_at", "id")


def lock(document: Document) -> Document:
    """The document as it is now. A colleague may have just deleted it."""
    return get_object_or_404(locked_documents(), id=document.id)


def without_text(document_id: UUID) -> QuerySet[DocumentVersion]:
    return DocumentVersion.objects.filter(document_id=document_id).defer(*TEXT_FIELDS)


def publish(document: Document, job: IngestJob) -> None:
    """Put the job's version in the place of the old one, with the access that came with it."""
    version, replaced_id = job.version, document.version_id
    version.document = document
    document.version, document.source = version, version.source
    if not document.title_is_given:
        document.title = version.title or title_from(version.source)
    Access.of(document).changed(sharing.from_json(job.access)).give_to(document)
    document.save()
    if job.access:
        IngestJob.objects.filter(id=job.id).update(access={})
    if replaced_id:
        retire(without_text(document.id).get(id=replaced_id))
    index.publish(version)
    announce(document, text_changed=True)


def withdraw(documents: list[Document], versions: list[DocumentVersion]) -> None:
    """Undo whatever was indexed of these versions of theirs. The files stay, for another try."""
    ids = {version.id for version in versions}
    index.drop_passages(*versions)
    DocumentVersion.objects.filter(id__in=ids).update(**NO_TEXT)
    if emptied := [document for document in documents if document.version_id in ids]:
        for document in emptied:
            document.version, document.updated_at = None, timezone.now()
        Document.objects.bulk_update(emptied, ["version", "updated_at"])
        announce(*emptied, text_changed=True)


def retire(version: DocumentVersion) -> None:
    """Erase a version that has been replaced, and end its job if that is still going."""
    IngestJob.objects.filter(version=version, status__in=UNFINISHED).update(
        status=Status.FAILED, error=_("A newer upload of this document took its place."), lease=None
    )
    index.drop_passages(version)
    files.discard(version.file.name)
    DocumentVersion.objects.filter(id=version.id).update(file="", **NO_TEXT)
