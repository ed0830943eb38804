"""Taking in a file. Only cheap checks happen here; a worker reads it."""

from dataclasses import dataclass, field
from typing import Any
from uuid import uuid4

from django.core.files import File
from django.db import transaction
from django.utils.translation import gettext as _

from retrieval import files, queue, sharing, versions
from retrieval.extraction import UnreadableDocument
from retrieval.models import Collection, Document, DocumentVersion, IngestJob, Status
from retrieval.names import clean_name, title_from
from retrieval.readers.api import check_upload, is_archive
from retrieval.readers.formats import suffix_of
from retrieval.revisions import announce
from retrieval.sharing import Access, AccessChanges
from retrieval.signals import document_created
from tenants.locks import wait_for_turn
from tenants.problems import Conflict, Problem


class RefusedFile(Problem):
    status = 422
    code = "unreadable_file"


@dataclass(frozen=True)
class Upload:
    file: File
    name: str
    doc_id: str | None = None
    title: str | None = None
    metadata: dict[str, Any] | None = None
    access: AccessChanges = field(default_factory=AccessChanges)
    archive: Document | None = None
    suffix: str = ""  # Read it as this, whatever its name.


@transaction.atomic
def store(collection: Collection, upload: Upload) -> IngestJob:
    """Make a document, or a new version of the one with that `doc_id`. An unchanged file returns the job it had."""
    name = clean_name(upload.name)
    version = DocumentVersion(source=name, suffix=upload.suffix or suffix_of(name), size=upload.file.size)
    try:
        check_upload(version.file_name, version.size)
    except UnreadableDocument as refusal:
        raise RefusedFile(str(refusal)) from None
    checksum = version.checksum = files.checksum_of(upload.file)
    # The document may not exist yet, so there is no row to lock.
    wait_for_turn("upload", f"{collection.id} {upload.doc_id or checksum}")
    known = {"doc_id": upload.doc_id} if upload.doc_id else {"source": name, "job__version__checksum": checksum}
    document = versions.locked_documents().filter(collection=collection, **known).first()
    if document:
        return replace(document, upload, version)
    document = Document(collection=collection, source=name, title=title_from(name), archive=upload.archive)
    document.doc_id = upload.doc_id or str(document.id)
    describe(document, upload.title, upload.metadata)
    Access.of(document).changed(upload.access).give_to(document)
    job = add_version(document, version, upload.file, {})
    document_created.send(Document, document=document)
    return job


def replace(document: Document, upload: Upload, version: DocumentVersion) -> IngestJob:
    job = document.job_row().select_for_update().get()
    latest = versions.without_text(document.id).get(id=job.version_id)
    job.version, latest.document = latest, document
    name, packed = version.source, is_archive(version.file_name)
    if packed != is_archive(latest.file_name):
        raise Conflict(_("An archive and a single file cannot replace each other. Upload it as a new document."))
    describe(document, upload.title, upload.metadata)
    # After a failed upload an archive has the new access already, and its items still wait for it.
    waiting = sharing.from_json({} if job.is_finished and not packed else job.access)
    wanted = Access.of(document).changed(waiting).changed(upload.access)
    # An archive is always opened again: some of its items may have been deleted since.
    unchanged = (latest.checksum, latest.source) == (version.checksum, name) and job.status != Status.FAILED
    unchanged = unchanged and not packed

    # The old text is served until the new is ready. Those whom this upload lets in must not see the old.
    pending: AccessChanges = {}
    narrowed: dict[Document, AccessChanges] = {}
    if packed:
        pending = waiting | Access.of(document).without_repeated_limits(upload.access)
        narrowed = narrowed_items(document, pending)
        if any(changes.get("staff_only") for changes in narrowed.values()):
            pending.setdefault("staff_only", wanted.staff_only)
    elif document.version_id and not (unchanged and document.version_id == latest.id):
        meanwhile = Access.of(document).narrowed_by(wanted)
        pending, wanted = wanted.as_changes() if wanted != meanwhile else {}, meanwhile
    wanted.give_to(document)
    if not upload.archive:
        sharing.note_choice(document, upload.access)

    if unchanged:
        job.access = sharing.to_json(pending)
        job.save(update_fields=["access"])
        document.save()
    else:
        if latest.id != document.version_id:
            versions.retire(latest)
        if not document.version_id:
            document.source = name
            document.title = document.title if document.title_is_given else title_from(name)
        job = add_version(document, version, upload.file, pending)
    if narrowed:
        sharing.give_access(narrowed)
    announce(document)
    return job


def narrowed_items(archive: Document, changes: AccessChanges) -> dict[Document, AccessChanges]:
    """What shuts the old items at once, since the new archive may wait its turn or prove unreadable."""
    narrowed = {}
    for item in versions.locked_in_order().filter(archive=archive) if changes else []:
        before = Access.of(item)
        # In this order an item that no group may read keeps the new groups, in case it is opened by hand.
        if closing := before.changed(changes).narrowed_by(before).changes_from(before):
            narrowed[item] = closing
    return narrowed


def describe(document: Document, title: str | None, metadata: dict[str, Any] | None) -> None:
    if title:
        document.title, document.title_is_given = title, True
    if metadata is not None and metadata != document.metadata:
        if is_archive(document.source):  # Filters match items, never their archive.
            document.items.filter(metadata=document.metadata).update(metadata=metadata)
        document.metadata = metadata


def add_version(document: Document, version: DocumentVersion, file: File, pending: AccessChanges) -> IngestJob:
    files.require_room(version.size)
    version.document = document
    job = IngestJob(id=uuid4(), version=version, cost=version.size, access=sharing.to_json(pending))
    document.job_id = job.id  # Foreign keys are checked at the commit.
    document.save()
    version.file.save("upload", file)
    job.save()
    queue.announce_work()
    return job
