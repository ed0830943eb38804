"""Whose turn it is.

Jobs wait in Postgres. An organization has at most one message waiting in the broker, and a worker that takes it works
for a short turn and then sends the organization to the back. So a bulk upload delays another organization by one turn.
"""

import logging
import threading
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from datetime import timedelta
from typing import Any
from uuid import uuid4

from celery import current_app
from django.conf import settings
from django.core.cache import cache
from django.db import Error, connection, transaction
from django.db.models import QuerySet
from django.utils import timezone
from kombu.exceptions import OperationalError
from redis import RedisError

from retrieval.files import sweep_later
from retrieval.models import TEXT_FIELDS, UNFINISHED, IngestJob, Stage, Status
from tenants.chores import schedule
from tenants.context import current_organization, enter

logger = logging.getLogger(__name__)

LEASE = timedelta(seconds=20)
RENEW_SECONDS = 5.0
PATROL = timedelta(seconds=10)
WAITING = "ingest-turn-waiting"
# Should the broker lose the message and the cache keep its mark, the mark lapses.
WAITING_SECONDS = 20


class LeaseLost(Exception):
    """The job was cancelled, replaced or deleted, or another worker has taken it over."""


def unfinished() -> QuerySet[IngestJob]:
    return IngestJob.objects.filter(status__in=UNFINISHED)


def with_versions(jobs: QuerySet[IngestJob]) -> QuerySet[IngestJob]:
    return jobs.select_related("version").defer(*(f"version__{name}" for name in TEXT_FIELDS))


def announce_work() -> None:
    """Call inside the transaction that queues a job."""
    schedule(patrol, timezone.now() + PATROL)
    transaction.on_commit(ask_for_turn)


def ask_for_turn() -> None:
    try:
        if cache.add(WAITING, True, WAITING_SECONDS):
            current_app.signature("retrieval.tasks.take_turn").apply_async(retry=False)
    except (RedisError, OperationalError):
        logger.warning("The broker cannot be reached. Uploads wait until it is back.")


def begin_turn() -> None:
    cache.delete(WAITING)


def patrol() -> None:
    """While any job is unfinished, make up for messages that were lost and workers that died."""
    if unfinished().exists():
        schedule(patrol, timezone.now() + PATROL)
        ask_for_turn()
    else:
        sweep_later()


@transaction.atomic
def claim() -> IngestJob | None:
    now = timezone.now()
    if unfinished().filter(lease__isnull=False, free_at__gt=now).count() >= settings.INGEST_JOBS_PER_ORGANIZATION:
        return None
    next_first = with_versions(unfinished()).filter(stage__lt=Stage.ITEMS, free_at__lte=now).order_by("stage", "cost")
    job = next_first.select_for_update(skip_locked=True, of=["self"]).first()
    if job:
        job.status, job.lease, job.free_at, job.attempts = Status.RUNNING, uuid4(), now + LEASE, job.attempts + 1
        job.save(update_fields=["status", "lease", "free_at", "attempts"])
    return job


def write(job: IngestJob, **fields: Any) -> None:
    """Renew the lease and save these fields. In a transaction, nobody can take the job away until it ends."""
    if not IngestJob.objects.filter(id=job.id, lease=job.lease).update(**{"free_at": timezone.now() + LEASE} | fields):
        raise LeaseLost


def release(job: IngestJob, **fields: Any) -> None:
    write(job, **{"lease": None, "free_at": timezone.now(), "attempts": 0} | fields)


@contextmanager
def kept_alive(job: IngestJob) -> Iterator[None]:
    """Renews the lease through steps that report nothing, such as a model's first download."""
    organization, done = current_organization(), threading.Event()

    def renew() -> None:
        while not done.wait(RENEW_SECONDS):
            with enter(organization), suppress(LeaseLost, Error):
                write(job)
            connection.close()

    threading.Thread(target=renew, daemon=True).start()
    try:
        yield
    finally:
        done.set()
