"""A citation in its place: the text around it and, for a PDF, its page as a picture."""

import base64
from bisect import bisect_right
from dataclasses import dataclass
from itertools import groupby

from django.http import Http404
from django.shortcuts import get_object_or_404

from retrieval.extraction import Block, UnreadableDocument
from retrieval.files import local_copy
from retrieval.models import Document, DocumentVersion
from retrieval.readers.api import PageImage, render_page
from retrieval.spans import Cited, standing_of
from tenants.problems import Conflict
from tutor.chat.models import Citation, Message, place_in
from tutor.courses.access import Seat
from tutor.courses.reading import LAYOUTS, Line, Reading

PART_CHARACTERS = 5000


@dataclass(frozen=True)
class MarkedLine:
    line: Line
    before: str
    marked: str
    after: str


@dataclass(frozen=True)
class Panel:
    citation: Citation
    state: str
    document: Document | None = None
    version: DocumentVersion | None = None
    lines: tuple[MarkedLine, ...] = ()
    earlier: int | None = None  # The parts on either side of these lines, counted from 1.
    later: int | None = None

    @property
    def is_cited(self) -> bool:
        return any(line.marked for line in self.lines)

    @property
    def main_line(self) -> Line | None:
        """The first that is cited or, where the reader has moved on, the first."""
        return next((each.line for each in self.lines if each.marked or not self.is_cited), None)

    @property
    def heading(self) -> Line | None:
        return next((each.line for each in reversed(self.lines) if each.line.block.kind == "heading"), None)

    @property
    def in_document(self) -> str:
        """The end of the address at which the document's own page shows this place."""
        if self.page:
            return f"?at={self.page}#page-{self.page}"
        if not (self.version and self.main_line):
            return ""
        starts = [part[0].start for part in Reading(self.version.extraction()).parts]
        anchor = f"#at-{self.heading.block.start}" if self.heading else ""
        return f"?page={bisect_right(starts, self.main_line.block.start)}{anchor}"

    @property
    def page(self) -> int | None:
        return self.main_line.block.page if self.main_line else None

    @property
    def page_label(self) -> str:
        return self.version.page_labels.get(str(self.page), "") if self.version else ""

    @property
    def place(self) -> str:
        if not self.version or not self.main_line:
            return ""
        if self.main_line.block.seconds is not None:
            return self.main_line.time
        section = self.citation.place if self.is_cited else self.heading.text if self.heading else ""
        return place_in(self.version.source, self.page, self.page_label) or section

    @property
    def has_picture(self) -> bool:
        return bool(self.version and self.version.suffix == ".pdf" and self.page)

    @property
    def runs(self) -> list[tuple[str, list[MarkedLine]]]:
        alike = groupby(self.lines, lambda each: LAYOUTS.get(each.line.block.kind, "text"))
        return [(layout, list(run)) for layout, run in alike]

    def picture(self) -> PageImage:
        if not (self.has_picture and self.version and self.page):
            raise Http404
        try:
            with local_copy(self.version) as path:
                return render_page(path, self.page, self.citation.quote if self.is_cited else "")
        except UnreadableDocument as cause:
            raise Conflict(str(cause)) from cause


def panel_for(seat: Seat, message: Message, number: int, part: int | None = None) -> Panel:
    """The cited part of the document, unless another is asked for."""
    citation = get_object_or_404(message.citations, number=number)
    [standing] = standing_of(
        seat.audience(), [Cited(citation.version_id, (citation.start, citation.end), citation.quote)]
    )
    version = standing.document and standing.document.version
    if not version or not standing.span:
        return Panel(citation, standing.state, standing.document)
    (start, end), text = standing.span, version.text
    parts = parts_of(version)
    cited = [at for at, blocks in enumerate(parts, 1) if blocks[-1].end > start and blocks[0].start < end]
    shown = cited if part is None or part in cited else [min(max(part, 1), len(parts))]
    lines = []
    for block in (block for at in shown for block in parts[at - 1]):
        first, last = (min(max(edge, block.start), block.end) for edge in (start, end))
        line = Line(block, text[block.start : block.end])
        lines.append(MarkedLine(line, text[block.start : first], text[first:last], text[last : block.end]))
    earlier, later = shown[0] - 1 or None, shown[-1] + 1 if shown[-1] < len(parts) else None
    return Panel(citation, standing.state, standing.document, version, tuple(lines), earlier, later)


def parts_of(version: DocumentVersion) -> list[list[Block]]:
    """Pages, slides or sections. Only a PDF's page, which has a picture, stays whole however long it is."""
    parts: list[list[Block]] = []
    is_pdf = version.suffix == ".pdf"
    for block in (Block(*fields) for fields in version.blocks):
        last = parts[-1][-1] if parts else None
        opens_section = last and not block.page and block.kind == "heading" and last.kind != "heading"
        is_full = last and not is_pdf and block.start - parts[-1][0].start > PART_CHARACTERS
        if not last or block.page != last.page or opens_section or is_full:
            parts.append([])
        parts[-1].append(block)
    return parts


def data_url(picture: PageImage) -> str:
    return f"data:image/png;base64,{base64.b64encode(picture.png).decode()}"
