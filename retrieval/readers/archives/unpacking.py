"""Turns an archive, and the archives inside it, into one file for each item."""

import tarfile
import zipfile
import zlib
from functools import partial
from pathlib import Path

from lxml import etree

from retrieval.extraction import UnreadableDocument
from retrieval.readers import limits
from retrieval.readers.archives import cartridge, moodle
from retrieval.readers.archives.package import Package, open_package
from retrieval.readers.archives.shelf import Shelf
from retrieval.readers.formats import damaged
from retrieval.readers.source import Source
from retrieval.readers.translation import _

CLUTTER = {"__MACOSX", "__pycache__", "node_modules", "Thumbs.db", "desktop.ini"}


def unpack(source: Source, into: Path) -> Shelf:
    shelf = Shelf(into, partial(source.report, 0.0))
    add_archive(source.path, shelf)
    for depth in range(2, limits.ARCHIVE_DEPTH + 2):
        inner, shelf.archives = shelf.archives, []
        for name, number, staff_only in inner:
            shelf.prefix, shelf.staff_only = f"{name.rpartition('.')[0]}/", staff_only
            reason = _("Archives may be nested %s deep. Upload it by itself.") % limits.ARCHIVE_DEPTH
            if depth <= limits.ARCHIVE_DEPTH:
                reason = add_inner_archive(into / str(number), shelf)
            if reason:
                shelf.prefix = ""
                shelf.leave_out(name, reason)
    if not shelf.items:
        raise UnreadableDocument(
            " ".join([_("This archive holds no document that can be read."), *shelf.warnings()[:3]])
        )
    return shelf


def add_inner_archive(path: Path, shelf: Shelf) -> str:
    """Why it could not be unpacked, if so. One bad item must not cost the others."""
    try:
        add_archive(path, shelf)
    except UnreadableDocument as refusal:
        return str(refusal)
    except (zipfile.BadZipFile, tarfile.TarError, zlib.error, EOFError, KeyError, etree.XMLSyntaxError):
        return str(damaged("archive"))
    return ""


def add_archive(path: Path, shelf: Shelf) -> None:
    with open_package(path, shelf.heartbeat) as members:
        add_members({name: member for name, member in members.items() if not is_clutter(name)}, shelf)


def add_members(package: Package, shelf: Shelf) -> None:
    """An export that was unpacked and zipped again lies in a folder, and must keep its secrets all the same."""
    for index, add_export in (("moodle_backup.xml", moodle.add_backup), ("imsmanifest.xml", cartridge.add_cartridge)):
        for path in sorted((name for name in package if name.rpartition("/")[2] == index), key=len):
            if path in package:
                folder = path.removesuffix(index)
                inside = [name for name in package if name.startswith(folder)]
                add_export({name.removeprefix(folder): package.pop(name) for name in inside}, shelf)
    for name in sorted(package):
        shelf.add_file(name, package[name], staff_only=False)


def is_clutter(name: str) -> bool:
    return any(part in CLUTTER or (part.startswith((".", "~$")) and part != "..") for part in name.split("/"))
