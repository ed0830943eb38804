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

from retrieval.models import DiscardedFile, DocumentVersion
from tenants.chores import schedule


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
    """Delete stored files if this transaction commits, even should the process die right after."""
    if DiscardedFile.objects.bulk_create(DiscardedFile(name=name) for name in names if name):
        schedule(delete_discarded, timezone.now() + timedelta(minutes=1))
        transaction.on_commit(delete_discarded, robust=True)


def delete_discarded() -> None:
    for discarded in DiscardedFile.objects.all():
        default_storage.delete(discarded.name)
        discarded.delete()
