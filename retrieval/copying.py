"""Copying documents to another collection. Their rows are made at once, and a job for each brings its text and index.

A copy shares its original's stored file, so it can be read from that if the original has gone in the meantime.
"""

from collections.abc import Mapping
from copy import copy
from typing import TypeVar
from uuid import UUID, uuid4

from django.db.models import Model, Q
from django.utils import timezone

from retrieval import jobs, queue, versions
from retrieval.index import api as index
from retrieval.models import Collection, Document, DocumentVersion, IngestJob, Stage, Status
from retrieval.sharing import Access, keep_shut
from retrieval.signals import version_read

Row = TypeVar("Row", bound=Model)


def twin(row: Row, **changes: object) -> Row:
    made = copy(row)
    for name, value in {"id": uuid4(), **changes}.items():
        setattr(made, name, value)
    return made


def copy_documents(originals: Mapping[Document, Access], into: Collection) -> dict[UUID, Document]:
    """The copy of each locked original, by the original's id. One whose only upload has failed is left out."""
    sources = jobs_to_copy(list(originals))
    copies = {each.id: twin(each, collection=into, version=None) for each in originals if each.id in sources}
    made, shut = [], []
    for original, access in originals.items():
        if document := copies.get(original.id):
            access.give_to(document)
            document.archive = copies[original.archive_id] if original.archive_id else None
            if access.staff_only and not original.staff_only:
                shut.append(document)
            document.job = job_for(document, sources[original.id])
            made.append(document.job)
    keep_shut(shut)
    Document.objects.bulk_create(copies.values())
    DocumentVersion.objects.bulk_create(job.version for job in made)
    IngestJob.objects.bulk_create(made)
    queue.announce_work()
    return copies


def jobs_to_copy(documents: list[Document]) -> dict[UUID, IngestJob]:
    """By document: the job of the version that search sees, or else of its latest upload."""
    served = IngestJob.objects.filter(version__in=[each.version_id for each in documents if each.version_id])
    latest = IngestJob.objects.filter(id__in=[each.job_id for each in documents if each.job_id and not each.version_id])
    archives = {each.archive_id for each in documents}
    return {
        job.version.document_id: job
        for job in queue.with_versions(served | latest)
        if job.status != Status.FAILED or job.version.document_id in archives
    }


def job_for(document: Document, source: IngestJob) -> IngestJob:
    version = twin(source.version, document=document, text="", blocks=[], page_labels={})
    job = twin(source, version=version, lease=None, attempts=0, access={}, free_at=timezone.now())
    if source.stage == Stage.ITEMS:
        job.status, job.error, job.progress = Status.RUNNING, None, 0
    elif source.status != Status.FAILED:
        job.status, job.stage, job.progress, job.original_id = Status.QUEUED, Stage.READING, 0, source.version_id
    return job


def take_text(job: IngestJob) -> bool:
    """From the original, with its vectors. False if there is none to take, so that the file must be read."""
    original = DocumentVersion.objects.filter(Q(id=job.original_id)).exclude(text="").first()
    if not original:
        return False
    version = job.version
    for name in [*versions.NO_TEXT, "title", "has_hidden_parts"]:
        setattr(version, name, getattr(original, name))
    with jobs.holding(job) as document:
        version.save()
        version_read.send(Document, version=version)
        index.copy_passages(original, version)
        versions.publish(document, job)
        queue.release(job, stage=Stage.EMBEDDING, cost=len(version.text))
    return True
