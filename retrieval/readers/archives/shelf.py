"""Where the items of an archive are put, and the account of what was left out."""

import re
import shutil
import zipfile
import zlib
from collections import Counter, defaultdict
from collections.abc import Callable
from html import escape
from pathlib import Path, PurePosixPath

from retrieval.extraction import UnreadableDocument
from retrieval.readers.archives.package import Member
from retrieval.readers.characters import one_line
from retrieval.readers.formats import check_upload, is_archive
from retrieval.readers.source import check_unpacked
from retrieval.readers.translation import _

NAMED_IN_A_WARNING = 10
LONGEST_STEM = 200


class Shelf:
    def __init__(self, folder: Path, heartbeat: Callable[[], None]) -> None:
        self.folder = folder
        self.heartbeat = heartbeat
        self.items: list[tuple[str, int, bool]] = []  # Name, number of the file in `folder`, staff only.
        self.archives: list[tuple[str, int, bool]] = []  # Inner ones, still to be unpacked.
        self.prefix = ""  # The inner archive that is being unpacked.
        self.staff_only = False  # Whether all of that one is.
        self._left_out: defaultdict[str, list[str]] = defaultdict(list)
        self._names: Counter[str] = Counter()
        self._files = self._bytes = 0

    def add_file(self, name: str, member: Member, *, staff_only: bool) -> None:
        try:
            check_upload(name, member.size)
        except UnreadableDocument as refusal:
            self.leave_out(name, str(refusal))
            return
        path = self._next_path(member.size)
        try:
            with member.open() as content, path.open("wb") as copy:
                shutil.copyfileobj(content, copy)
        except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError):
            self.leave_out(name, _("It is damaged, or packed by an unusual method. Upload it by itself."))
        else:
            self._list(name, staff_only)

    def add_page(self, title: str, body: str, *, staff_only: bool) -> None:
        """`body` is HTML. A page with no text, such as one that only embeds a video, is no document."""
        title = one_line(title) or "Untitled"
        if not one_line(re.sub(r"<[^<>]*>|&nbsp;", "", body)):
            return
        page = f"<html><head><title>{escape(title)}</title></head><body><h1>{escape(title)}</h1>{body}</body></html>"
        content = page.encode("utf-8-sig")
        self._next_path(len(content)).write_bytes(content)
        self._list(f"{title.replace('/', '-')}.html", staff_only)

    def leave_out(self, name: str, reason: str) -> None:
        self._left_out[reason].append(one_line(self.prefix + name)[-LONGEST_STEM:])

    def warnings(self) -> list[str]:
        def listed(names: list[str]) -> str:
            shown, more = ", ".join(names[:NAMED_IN_A_WARNING]), len(names) - NAMED_IN_A_WARNING
            return _("%(names)s and %(count)d more") % {"names": shown, "count": more} if more > 0 else shown

        return [_("Left out %s.") % listed(names) + " " + reason for reason, names in self._left_out.items()]

    def _next_path(self, size: int) -> Path:
        self._files += 1
        self._bytes += size
        check_unpacked(self._files, self._bytes)
        self.heartbeat()
        return self.folder / str(self._files)

    def _list(self, name: str, staff_only: bool) -> None:
        path = PurePosixPath(*(part for part in one_line(self.prefix + name).split("/") if part != ".."))
        stem = str(path).removesuffix(path.suffix)[-LONGEST_STEM:]
        first = name = stem + path.suffix
        while self._names[name]:
            self._names[first] += 1
            name = f"{stem} ({self._names[first]}){path.suffix}"
        self._names[name] += 1
        (self.archives if is_archive(name) else self.items).append((name, self._files, staff_only or self.staff_only))
