"""The file that a reader is given."""

import zipfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from retrieval.extraction import UnreadableDocument
from retrieval.readers import limits
from retrieval.readers.characters import decode
from retrieval.readers.translation import _


@dataclass(frozen=True, slots=True)
class Source:
    path: Path
    suffix: str
    report: Callable[[float], None]
    program: Callable[[str], Path]

    def text(self) -> str:
        return decode(self.path.read_bytes())


def open_zip(path: Path) -> zipfile.ZipFile:
    """The declared sizes can be trusted, because zipfile never reads past them."""
    package = zipfile.ZipFile(path)
    entries = package.infolist()
    check_unpacked(len(entries), sum(entry.file_size for entry in entries))
    if any(entry.flag_bits & 1 for entry in entries):
        raise password_protected()
    return package


def check_unpacked(entries: int, size: int) -> None:
    if entries > limits.ARCHIVE_ENTRIES or size > limits.UNPACKED_BYTES:
        message = _(
            "Unpacked, this is over the limit of {files:,} files or {size:,} MB. "
            "Leave out recordings, or split it into parts."
        )
        raise UnreadableDocument(message.format(files=limits.ARCHIVE_ENTRIES, size=limits.UNPACKED_BYTES // limits.MB))


def check_pages(count: int) -> None:
    if count > limits.PAGES:
        message = _("It has {count:,} pages, over the limit of {most:,}. Split it into parts.")
        raise UnreadableDocument(message.format(count=count, most=limits.PAGES))


def password_protected() -> UnreadableDocument:
    return UnreadableDocument(_("This file needs a password. Save a copy without one, then upload the copy."))
