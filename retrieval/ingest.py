"""A worker's turn: read files, then embed their passages a slice at a time."""

import logging
import time
from datetime import timedelta

from django.utils import timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from retrieval import archives, copying, files, jobs, queue, suspicion, versions
from retrieval.extraction import UnreadableDocument
from retrieval.index import api as index
from retrieval.models import Document, IngestJob, Stage, Status
from retrieval.readers import api as readers
from retrieval.signals import version_read
from retrieval.storage import pages_in
from tenants.metrics import INGEST_SECONDS
from tenants.problems import Problem

logger = logging.getLogger(__name__)

TURN_SECONDS = 2.0
TRIES = 3
PAUSE_AFTER_FAULT = timedelta(seconds=10)
READING_SHARE = 0.3  # Of the progress bar.

GAVE_UP = {
    Stage.READING: _("Reading this file broke off several times. Try again; if it fails once more, export it anew."),
    Stage.EMBEDDING: _("The text was read, but the search model could not index it. Try again in a few minutes."),
}


def take_turn() -> None:
    queue.begin_turn()
    deadline = time.monotonic() + TURN_SECONDS
    while job := queue.claim():
        try:
            with queue.kept_alive(job):
                attempt(job, deadline)
        except queue.LeaseLost:
            logger.info("Job %s was taken away", job.id)
        if time.monotonic() >= deadline:
            break
    archives.close_finished()
    if job:
        queue.ask_for_turn()


def attempt(job: IngestJob, deadline: float) -> None:
    if job.attempts > TRIES:  # Each of those workers died.
        return give_up(job, str(GAVE_UP[Stage(job.stage)]))
    try:
        if job.stage == Stage.EMBEDDING:
            embed(job, deadline)
        elif readers.is_archive(job.version.file_name):
            archives.unpack(job)
        elif not (job.original_id and copying.take_text(job)):
            read(job)
    except (UnreadableDocument, Problem) as refusal:
        give_up(job, str(refusal))
    except queue.LeaseLost:
        raise
    except Exception as fault:
        queue.write(job)  # An error that a deletion caused is no fault.
        logger.exception("Job %s met a fault", job.id)
        if job.attempts >= TRIES:
            explained = isinstance(fault, index.ModelUnavailable)
            return give_up(job, str(fault if explained else GAVE_UP[Stage(job.stage)]))
        queue.release(job, attempts=job.attempts, free_at=timezone.now() + PAUSE_AFTER_FAULT * job.attempts)
    return None


def give_up(job: IngestJob, error: str) -> None:
    with jobs.holding(job) as document:
        jobs.fail([document], [job], error)
    measure(job, Status.FAILED)


def measure(job: IngestJob, status: Status) -> None:
    INGEST_SECONDS.observe(status, (timezone.now() - job.created_at).total_seconds())


def read(job: IngestJob) -> None:
    version = job.version
    with files.local_copy(version) as path:
        extraction = readers.read(
            path, version.file_name, progress=lambda done: queue.write(job, progress=done * READING_SHARE)
        )
    version.text, version.title = extraction.text, extraction.title
    version.blocks = [(b.kind, b.start, b.end, b.page, b.level, b.seconds) for b in extraction.blocks]
    version.pages, version.has_hidden_parts = pages_in(extraction), extraction.has_hidden_parts
    version.page_count, version.page_labels = extraction.page_count, extraction.page_labels
    with jobs.holding(job) as document:
        version.save()
        version_read.send(Document, version=version)
        index.add_passages(version, version.extraction())
        warnings = [*extraction.warnings, *namesakes(document, version.source)]
        warnings += suspicion.warnings_for(extraction, version.source)
        if version.has_hidden_parts:
            warnings.append(
                gettext("Learners can read its text, but not download it, since the file holds what was left out.")
            )
        # A first version is found by keyword at once. A replacement waits for its vectors while the old one serves.
        if not document.version_id:
            versions.publish(document, job)
        queue.release(job, stage=Stage.EMBEDDING, progress=READING_SHARE, cost=len(version.text), warnings=warnings)


def namesakes(document: Document, source: str) -> list[str]:
    earlier = Document.objects.filter(collection_id=document.collection_id, created_at__lt=document.created_at)
    # Whoever gives a doc_id has said which document it is. An archive's items get theirs from the archive.
    is_told_apart = document.doc_id != str(document.id) and not document.archive_id
    if document.version_id or is_told_apart or not earlier.filter(source=source).exists():
        return []
    return [
        gettext("Another document here has the same file name. If this one is its successor, delete the older one.")
    ]


def embed(job: IngestJob, deadline: float) -> None:
    done = index.embed_passages(job.version, seconds=max(deadline - time.monotonic(), TURN_SECONDS / 2))
    if done < 1:
        queue.release(job, progress=READING_SHARE + done * (1 - READING_SHARE))
        return
    with jobs.holding(job) as document:
        if document.version_id != job.version_id:
            versions.publish(document, job)
        queue.release(job, status=Status.READY, progress=1)
    measure(job, Status.READY)
