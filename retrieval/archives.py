"""An archive becomes one document per item, and its job stands for them all."""

import tempfile
from functools import partial
from pathlib import Path, PurePosixPath

from django.core.files import File
from django.db.models import Avg, Case, Exists, OuterRef, QuerySet, Value, When
from django.utils.translation import gettext as _
from django.utils.translation import gettext_lazy

from retrieval import documents, files, jobs, queue, sharing, uploads
from retrieval.models import UNFINISHED, Document, DocumentVersion, IngestJob, Stage, Status
from retrieval.names import clean_name, member_id
from retrieval.readers import api as readers
from retrieval.sharing import Access
from tenants.problems import Problem

NAMED_FAILURES = 20
MOVED = gettext_lazy("It is staff-only, since a file of this name in another folder was kept from learners.")


def unpack(job: IngestJob) -> None:
    """Safe to repeat, since an item that is already stored is left alone."""
    version = job.version
    with tempfile.TemporaryDirectory() as folder, files.local_copy(version) as path:
        unpacked = readers.unpack(path, version.source, Path(folder), progress=lambda _: queue.write(job))
        warnings = list(unpacked.warnings)
        with jobs.holding(job) as archive:
            kept = {member_id(archive.doc_id, item.name) for item in unpacked.items}
            guarded = guarded_names(archive, job, archive.items.exclude(doc_id__in=kept))
        for item in unpacked.items:
            with jobs.holding(job) as archive:
                try:
                    if store_item(archive, job, item, guarded):
                        warnings.append(f"{clean_name(item.name)}: {MOVED}")
                except Problem as refusal:
                    warnings.append(f"{clean_name(item.name)}: {refusal}")
    with jobs.holding(job) as archive:
        documents.remove(archive.items.exclude(doc_id__in=kept))
        # An export may hold learners' data, so it is not kept once its items are out.
        files.discard(version.file.name)
        DocumentVersion.objects.filter(id=version.id).update(file="", size=0)
        queue.release(job, stage=Stage.ITEMS, warnings=warnings, access={})


def guarded_names(archive: Document, job: IngestJob, leaving: QuerySet[Document]) -> set[str]:
    """File names of items that had limits of their own. Renaming a folder must not publish the key inside it."""
    names = set()
    for item in leaving:
        own = Access.of(item).changed(sharing.from_json(job.access))
        if item.hidden_by_staff or (own.groups, own.release_at) != (archive.groups, archive.release_at):
            names.add(PurePosixPath(item.source).name)
    return names


def store_item(archive: Document, job: IngestJob, item: readers.Item, guarded: set[str]) -> bool:
    """True if it is new, and was hidden for having one of the `guarded` names."""
    doc_id = member_id(archive.doc_id, item.name)
    known = Document.objects.filter(collection_id=archive.collection_id, doc_id=doc_id).first()
    access = sharing.from_json(job.access) if known else Access.of(archive).as_changes()
    has_moved = not known and PurePosixPath(clean_name(item.name)).name in guarded
    # A hidden item stays with staff, unless they have opened that very item since.
    if item.staff_only and known and known.hidden_in_archive and not access.get("staff_only"):
        access.pop("staff_only", None)
    elif item.staff_only or has_moved:
        access["staff_only"] = True
    elif known and known.hidden_by_staff:
        access.pop("staff_only", None)
    with item.path.open("rb") as content:
        metadata = None if known else archive.metadata
        upload = uploads.Upload(File(content), item.name, doc_id, metadata=metadata, access=access, archive=archive)
        stored = uploads.store(archive.collection, upload).version.document
    stored.hidden_in_archive = item.staff_only
    if has_moved:
        sharing.keep_shut([stored])
    stored.save(update_fields=["hidden_in_archive", "hidden_by_staff"])
    return has_moved


def close_finished() -> None:
    """End the job of each archive whose items have all ended."""
    busy = Document.objects.filter(archive=OuterRef("version__document"), job__status__in=UNFINISHED)
    done = queue.unfinished().filter(~Exists(busy), stage=Stage.ITEMS)
    for job in done.select_related("version"):
        items = Document.objects.filter(archive_id=job.version.document_id)
        failed = items.filter(job__status=Status.FAILED).order_by("source").values_list("source", "job__error")
        causes = [f"{source}: {error}" for source, error in failed[:NAMED_FAILURES]]
        end = partial(done.filter(id=job.id).update, warnings=job.warnings + causes)
        if items.exclude(version=None).exists():
            end(status=Status.READY, progress=1)
        else:
            end(status=Status.FAILED, error=_("None of the files in this archive could be read."))


def progress_of(job: IngestJob) -> float:
    if job.stage != Stage.ITEMS or job.is_finished:
        return job.progress
    share = Case(When(job__status__in=UNFINISHED, then="job__progress"), default=Value(1.0))
    return Document.objects.filter(archive__versions=job.version_id).aggregate(mean=Avg(share))["mean"] or 0.0
