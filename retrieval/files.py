"""The uploaded files, wherever the storage keeps them."""

import hashlib
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from pathlib import Path

from django.core.files import File
from django.core.files.storage import FileSystemStorage, default_storage
from django.db import transaction
from django.utils import timezone
from django.utils.translation import gettext as _

from retrieval.models import DocumentVersion, stored_folder
from tenants.chores import schedule
from tenants.problems import Problem

# A younger file may belong to a transaction that is still open.
SETTLED = timedelta(hours=6)
# PostgreSQL may share the disk, and stops when it cannot write its log.
RESERVED_BYTES = 128 * 2**20


class StorageFull(Problem):
    status = 507
    code = "storage_full"
    retry_after = 60

    def __init__(self) -> None:
        super().__init__(_("The server's disk is full, so this was not saved. Tell its operator, and try again later."))


def require_room(size: int) -> None:
    if isinstance(default_storage, FileSystemStorage):
        folder = Path(default_storage.location)
        if shutil.disk_usage(folder if folder.exists() else folder.parent).free < size + RESERVED_BYTES:
            raise StorageFull


def checksum_of(file: File) -> str:
    digest = hashlib.sha256()
    for chunk in file.chunks():
        digest.update(chunk)
    return digest.hexdigest()


@contextmanager
def local_copy(version: DocumentVersion) -> Iterator[Path]:
    """Readers need a path, which a remote storage has not."""
    if isinstance(default_storage, FileSystemStorage):
        yield Path(version.file.path)
        return
    with tempfile.NamedTemporaryFile() as copy, version.file.open("rb") as stored:
        shutil.copyfileobj(stored, copy)
        copy.flush()
        yield Path(copy.name)


def discard(*names: str | None) -> None:
    """Delete stored files once this transaction has committed, unless a copy of their document still has them."""

    def delete() -> None:
        shared = DocumentVersion.objects.filter(file__in=names).values_list("file", flat=True)
        for name in set(filter(None, names)).difference(shared):
            default_storage.delete(name)

    if any(names):
        sweep_later()
        transaction.on_commit(delete, robust=True)


def sweep_later() -> None:
    """At a fixed time of day, so that a day's requests share one chore."""
    schedule(sweep, (timezone.now() + SETTLED).replace(hour=0, minute=0, second=0) + timedelta(days=1))


def sweep() -> None:
    """Storage has no transactions. Delete what a rollback or a crash has left with no version."""
    folder, settled = stored_folder(), timezone.now() - SETTLED
    try:
        stored = {f"{folder}/{name}" for name in default_storage.listdir(folder)[1]}
    except FileNotFoundError:
        return
    for name in stored.difference(DocumentVersion.objects.values_list("file", flat=True)):
        if default_storage.get_modified_time(name) < settled:
            default_storage.delete(name)
        else:
            sweep_later()
