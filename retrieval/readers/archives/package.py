"""The files inside a ZIP or a gzipped tar. Their names are only ever labels, never paths on our disk."""

import gzip
import posixpath
import stat
import tarfile
import tempfile
import unicodedata
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import IO, cast

from retrieval.extraction import UnreadableDocument
from retrieval.readers import limits
from retrieval.readers.formats import SIGNATURES
from retrieval.readers.markup import Element, parse_xml
from retrieval.readers.source import check_unpacked, open_zip
from retrieval.readers.translation import _

UTF8_NAME = 0x800


@dataclass(frozen=True, slots=True)
class Member:
    size: int
    open: Callable[[], IO[bytes]]

    def read(self) -> bytes:
        if self.size > limits.TEXT_FILE_BYTES:
            raise UnreadableDocument(
                _("A page or index in it is over %s MB. Split it.") % (limits.TEXT_FILE_BYTES // limits.MB)
            )
        with self.open() as file:
            return file.read()

    def xml(self) -> Element:
        return parse_xml(self.read())


Package = dict[str, Member]


@contextmanager
def open_package(path: Path, heartbeat: Callable[[], None]) -> Iterator[Package]:
    with path.open("rb") as file:
        head = file.read(4)
    if head.startswith(SIGNATURES["gzip"]):
        with tempfile.TemporaryFile() as unzipped:
            yield tar_members(path, unzipped, heartbeat)
    elif head.startswith(SIGNATURES["zip"]):
        with open_zip(path) as archive:
            yield {
                plain_path(zip_name(entry)): Member(entry.file_size, partial(archive.open, entry))
                for entry in archive.infolist()
                if not zip_name(entry).endswith("/") and not stat.S_ISLNK(entry.external_attr >> 16)
            }
    else:
        raise UnreadableDocument(_("This is no archive: it is damaged or has the wrong ending. Export it again."))


def tar_members(path: Path, unzipped: IO[bytes], heartbeat: Callable[[], None]) -> Package:
    """Seeking back in gzip starts again from the first byte, so it is undone once."""
    with gzip.open(path) as compressed:
        while block := compressed.read(16 * limits.MB):
            unzipped.write(block)
            check_unpacked(0, unzipped.tell())
            heartbeat()
    unzipped.seek(0)
    archive = tarfile.TarFile(fileobj=unzipped)
    members = {}
    for count, entry in enumerate(archive):
        check_unpacked(count, 0)
        if entry.isfile():
            opener = cast(Callable[[], IO[bytes]], partial(archive.extractfile, entry))
            members[plain_path(entry.name)] = Member(entry.size, opener)
    return members


def plain_path(path: str) -> str:
    """macOS stores an accent apart from its letter, and an export's index does not."""
    return unicodedata.normalize("NFC", posixpath.normpath(path))


def zip_name(entry: zipfile.ZipInfo) -> str:
    name = entry.filename.replace("\\", "/")
    if not entry.flag_bits & UTF8_NAME:
        with suppress(UnicodeError):  # macOS writes UTF-8 without saying so.
            return name.encode("cp437").decode()
    return name
