"""Making a course's documents follow a folder on the server."""

from collections.abc import Sequence
from dataclasses import dataclass
from fnmatch import fnmatch
from pathlib import Path

from django.core.files import File

from retrieval.files import checksum_of
from retrieval.models import Document, IngestJob, Status
from retrieval.names import clean_name, member_id
from retrieval.readers.api import ACCEPTED_SUFFIXES
from tutor.courses import documents
from tutor.courses.access import Seat, documents_of
from tutor.courses.models import Visibility


@dataclass(frozen=True)
class Entry:
    path: Path
    name: str  # Below the folder.
    doc_id: str

    @property
    def is_supported(self) -> bool:
        return self.path.suffix.lower() in ACCEPTED_SUFFIXES


def entries_in(folder: Path) -> list[Entry]:
    """Leaves out what systems and editors keep beside people's files, and links, which could lead anywhere."""
    found = []
    for path in sorted(folder.rglob("*")):
        below = path.relative_to(folder)
        if path.is_file() and not path.is_symlink() and not any(part.startswith((".", "~$")) for part in below.parts):
            found.append(Entry(path, clean_name(below.as_posix()), member_id(folder.name, below.as_posix())))
    return found


def send_if_changed(seat: Seat, entry: Entry, staff_patterns: Sequence[str]) -> IngestJob | None:
    """The job to wait for, or None if the course has this file already."""
    details = documents.Details()
    if any(fnmatch(entry.name.lower(), pattern.lower()) for pattern in staff_patterns):
        details["visibility"] = Visibility.STAFF
    with entry.path.open("rb") as content:
        file = File(content)
        same = {"doc_id": entry.doc_id, "job__version__checksum": checksum_of(file), "job__status": Status.READY}
        if documents_of(seat).filter(**same, **({"staff_only": True} if details else {})).exists():
            return None
        return documents.upload_document(seat, file, doc_id=entry.doc_id, name=entry.name, **details)


def left_behind(seat: Seat, folder: Path, entries: Sequence[Entry]) -> list[Document]:
    """Documents that came from this folder, and whose files are no longer in it."""
    synced = documents_of(seat).filter(doc_id__startswith=member_id(folder.name, ""), archive=None)
    return list(synced.exclude(doc_id__in=[entry.doc_id for entry in entries]))
