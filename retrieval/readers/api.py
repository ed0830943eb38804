"""Reading untrusted files. Every call here does its parsing in a child process, and is safe from any thread."""

import base64
import threading
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from retrieval.extraction import Block, Extraction, UnreadableDocument
from retrieval.readers import limits, sandbox
from retrieval.readers.formats import ACCEPTED_SUFFIXES, check_upload, is_archive, suffix_of
from retrieval.readers.translation import _

__all__ = [
    "ACCEPTED_SUFFIXES",
    "Item",
    "PageImage",
    "Unpacked",
    "check_upload",
    "is_archive",
    "read",
    "render_page",
    "unpack",
]

Progress = Callable[[float], None]

# A class opening its citations at once must not start a process each.
_renderers = threading.Semaphore(sandbox.IDLE_CHILDREN)


@dataclass(frozen=True, slots=True)
class Item:
    name: str  # Unique in its archive, with a readable suffix. May hold folders: "Week 1/Notes.pdf".
    path: Path
    staff_only: bool


@dataclass(frozen=True, slots=True)
class Unpacked:
    items: list[Item]  # Never empty, and never an archive: inner ones are unpacked too.
    warnings: list[str]


@dataclass(frozen=True, slots=True)
class PageImage:
    png: bytes
    width: int
    height: int
    boxes: list[tuple[float, float, float, float]]  # Left, top, width and height, as fractions of the page.


def _unwatched(fraction: float) -> None:
    pass


def read(path: Path, name: str, *, progress: Progress = _unwatched) -> Extraction:
    """The file's text, never empty, or UnreadableDocument.

    `progress` gets a fraction about once a second. An exception from it ends the reading and propagates.
    """
    check_upload(name, path.stat().st_size)
    if is_archive(name):
        raise UnreadableDocument(_("This is an archive. Upload it as a file of its own, to have its items read."))
    request = {"task": "read", "path": str(path.resolve()), "suffix": suffix_of(name)}
    reply = sandbox.run(request, limits.READ_SECONDS, progress)
    reply["blocks"] = [Block(*fields) for fields in reply["blocks"]]
    reply["page_labels"] = {int(page): label for page, label in reply["page_labels"].items()}
    return Extraction(**reply)


def unpack(path: Path, name: str, into: Path, *, progress: Progress = _unwatched) -> Unpacked:
    """Write each readable item of a ZIP, Common Cartridge or Moodle backup into the folder `into`."""
    check_upload(name, path.stat().st_size)
    into.mkdir(parents=True, exist_ok=True)
    request = {"task": "unpack", "path": str(path.resolve()), "into": str(into.resolve())}
    reply = sandbox.run(request, limits.READ_SECONDS, progress)
    items = [Item(name, into / str(int(number)), staff_only) for name, number, staff_only in reply["items"]]
    return Unpacked(items, reply["warnings"])


def render_page(path: Path, page: int, highlight: str = "") -> PageImage:
    """A PDF's page (from 1) as a picture, with a box for each line of `highlight`, a quote of its extracted text."""
    request = {"task": "render", "path": str(path.resolve()), "page": page, "highlight": highlight}
    with _renderers:
        reply = sandbox.run(request, limits.RENDER_SECONDS, _unwatched)
    return PageImage(base64.b64decode(reply["png"]), reply["width"], reply["height"], [*map(tuple, reply["boxes"])])
