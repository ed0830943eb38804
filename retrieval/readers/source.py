"""The file that a reader is given."""

import zipfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from retrieval.extraction import UnreadableDocument
from retrieval.readers import limits
from retrieval.readers.characters import decode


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
        raise UnreadableDocument(
            f"Unpacked, this is over the limit of {limits.ARCHIVE_ENTRIES:,} files or "
            f"{limits.UNPACKED_BYTES // limits.MB:,} MB. Leave out recordings, or split it into parts."
        )


def check_pages(count: int) -> None:
    if count > limits.PAGES:
        raise UnreadableDocument(f"It has {count:,} pages, over the limit of {limits.PAGES:,}. Split it into parts.")


def password_protected() -> UnreadableDocument:
    return UnreadableDocument("This file needs a password. Save a copy without one, then upload the copy.")
