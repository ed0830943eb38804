"""A citation in its place: the text around it and, for a PDF, its page as a picture."""

import base64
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
from tutor.courses.reading import LAYOUTS, Line

CONTEXT_CHARACTERS = 2500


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

    @property
    def cited_line(self) -> Line | None:
        return next((line.line for line in self.lines if line.marked), None)

    @property
    def page(self) -> int | None:
        return self.cited_line.block.page if self.cited_line else None

    @property
    def page_label(self) -> str:
        return self.version.page_labels.get(str(self.page), "") if self.version else ""

    @property
    def place(self) -> str:
        if not self.version or not self.cited_line:
            return ""
        if self.cited_line.block.seconds is not None:
            return self.cited_line.time
        return place_in(self.version.source, self.page, self.page_label) or self.citation.place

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
                return render_page(path, self.page, self.citation.quote)
        except UnreadableDocument as cause:
            raise Conflict(str(cause)) from cause


def panel_for(seat: Seat, message: Message, number: int) -> Panel:
    citation = get_object_or_404(message.citations, number=number)
    [standing] = standing_of(
        seat.audience(), [Cited(citation.version_id, (citation.start, citation.end), citation.quote)]
    )
    version = standing.document and standing.document.version
    if not version or not standing.span:
        return Panel(citation, standing.state, standing.document)
    (start, end), text = standing.span, version.text
    blocks = [
        Block(*fields)
        for fields in version.blocks
        if fields[2] > start - CONTEXT_CHARACTERS and fields[1] < end + CONTEXT_CHARACTERS
    ]
    lines = []
    for block in around(blocks, start, end):
        first, last = (min(max(edge, block.start), block.end) for edge in (start, end))
        line = Line(block, text[block.start : block.end])
        lines.append(MarkedLine(line, text[block.start : first], text[first:last], text[last : block.end]))
    return Panel(citation, standing.state, standing.document, version, tuple(lines))


def around(blocks: list[Block], start: int, end: int) -> list[Block]:
    """The cited page or, where there are no pages, the cited section."""
    page = next(block.page for block in blocks if block.end > start)
    if page:
        return [block for block in blocks if block.page == page]
    headings = [block.start for block in blocks if block.kind == "heading"]
    opens = max((at for at in headings if at <= start), default=0)
    closes = min((at for at in headings if at >= end), default=blocks[-1].end)
    return [block for block in blocks if opens <= block.start < closes]


def data_url(picture: PageImage) -> str:
    return f"data:image/png;base64,{base64.b64encode(picture.png).decode()}"
