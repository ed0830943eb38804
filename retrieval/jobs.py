"""How a job ends, and starts again."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from retrieval import queue, versions
from retrieval.models import UNFINISHED, Document, IngestJob, Stage, Status
from tenants.problems import Conflict


@contextmanager
def holding(job: IngestJob) -> Iterator[Document]:
    """A transaction that commits only while the worker has the lease. This is what makes each step happen once."""
    with transaction.atomic():
        document = versions.locked_documents().filter(id=job.version.document_id).first()
        if not document:
            raise queue.LeaseLost
        queue.write(job)
        job.refresh_from_db(fields=["access"])
        job.version.document = document
        yield document


def fail(documents: list[Document], jobs: list[IngestJob], error: str) -> None:
    """A failed upload leaves nothing in search, and the version before it stays."""
    IngestJob.objects.filter(id__in=[job.id for job in jobs]).update(status=Status.FAILED, error=error, lease=None)
    versions.withdraw(documents, [job.version for job in jobs])


@transaction.atomic
def cancel(document: Document) -> None:
    document = versions.lock(document)
    documents = [document, *versions.locked_in_order().filter(archive=document, job__status__in=UNFINISHED)]
    running = queue.with_versions(queue.unfinished()).filter(id__in=[each.job_id for each in documents if each.job_id])
    jobs = list(running.select_for_update(of=["self"]))
    if document.job_id not in [job.id for job in jobs]:
        raise Conflict(_("This upload has already ended. Delete the document if you do not want it."))
    fail(documents, jobs, _("Cancelled before it was indexed."))


@transaction.atomic
def retry(document: Document) -> None:
    document = versions.lock(document)
    failed = IngestJob.objects.filter(status=Status.FAILED)
    again: dict[str, object] = {"error": None, "warnings": [], "progress": 0, "attempts": 0, "free_at": timezone.now()}
    # An archive that has been unpacked has no file any more: its items are tried again.
    items = failed.filter(id__in=document.items.values("job"))
    restarted = items.update(status=Status.QUEUED, stage=Stage.READING, **again)
    own = document.job_row()
    if own.filter(stage=Stage.ITEMS).exists():
        restarted += (own if restarted else own.filter(status=Status.FAILED)).update(status=Status.RUNNING, **again)
    else:
        restarted += own.filter(status=Status.FAILED).update(status=Status.QUEUED, stage=Stage.READING, **again)
    if not restarted:
        raise Conflict(_("Only an upload that has failed can be tried again."))
    queue.announce_work()
