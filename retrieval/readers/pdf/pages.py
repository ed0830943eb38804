"""One page, first as lines and tables, then as blocks in reading order."""

import unicodedata
from bisect import bisect
from contextlib import closing
from dataclasses import dataclass, field
from operator import attrgetter

import pypdfium2 as pdfium
from pypdfium2 import raw

from retrieval.readers.pdf.drawing import Drawing, drawing_of, sheet_of
from retrieval.readers.pdf.geometry import Box
from retrieval.readers.pdf.lines import Line, lines_of
from retrieval.readers.pdf.order import in_reading_order, tidied
from retrieval.readers.pdf.paragraphs import Body, Paragraph, paragraphs_of
from retrieval.readers.pdf.tables import Table, take_tables
from retrieval.readers.pdf.words import Word, straightened, text_of, visible

MOST_MARKS = 500
HIGHEST_STRIKE = 16  # Points above the baseline.
BASELINE = attrgetter("y")


@dataclass(slots=True)
class Page:
    number: int
    label: str
    sheet: Box
    parts: list[Table | list[Line]]
    needs_recognition: bool
    has_hidden_text: bool
    blocks: list[Paragraph | Table] = field(default_factory=list)
    is_overlay: bool = False

    @property
    def lines(self) -> list[Line]:
        return [line for part in self.parts if isinstance(part, list) for line in part]

    def lay_out(self, body: Body) -> None:
        blocks: list[Paragraph | Table] = []
        for part in self.parts:
            blocks += [part] if isinstance(part, Table) else paragraphs_of(part, body)
        self.blocks = tidied(in_reading_order(blocks), body)


def read_page(document: pdfium.PdfDocument, index: int) -> Page:
    with closing(with_filled_fields(document, index)) as page:
        text = text_of(page)
        drawing = drawing_of(page, text.turns)
        sheet = sheet_of(page, text.turns)
        drawn = text.words()
    words = visible(drawn, sheet, drawing)
    hidden = sum(len(word.text) for word in drawn) - sum(len(word.text) for word in words)
    mark_struck(words, drawing)
    is_garbled = looks_garbled(text.text)
    parts = [
        part if isinstance(part, Table) else lines_of(part)
        for part in take_tables([] if is_garbled else straightened(words, text.turns), drawing)
    ]
    needs_recognition = is_garbled or looks_scanned(words, sheet, drawing)
    result = Page(index + 1, document.get_page_label(index), sheet, parts, needs_recognition, hidden > 10)
    note_marks(result.lines, drawing)
    return result


def with_filled_fields(document: pdfium.PdfDocument, index: int) -> pdfium.PdfPage:
    """Form fields and typed-on text are annotations, whose text pdfium gives only once they are part of the page."""
    page = document[index]
    for number in range(raw.FPDFPage_GetAnnotCount(page)):
        annotation = raw.FPDFPage_GetAnnot(page, number)
        kind = raw.FPDFAnnot_GetSubtype(annotation)
        raw.FPDFPage_CloseAnnot(annotation)
        if kind in (raw.FPDF_ANNOT_FREETEXT, raw.FPDF_ANNOT_WIDGET):
            raw.FPDFPage_Flatten(page, raw.FLAT_NORMALDISPLAY)
            page.close()
            return document[index]
    return page


def looks_garbled(text: str) -> bool:
    """A font that does not say which letters its shapes are gives control and private characters."""
    sample = "".join(text[:600].split())
    return len(sample) > 40 and sum(
        unicodedata.category(c) in ("Cc", "Co") or c == "\ufffd" for c in sample
    ) > 0.3 * len(sample)


def looks_scanned(words: list[Word], sheet: Box, drawing: Drawing) -> bool:
    """A scanner's stamp or a page number may be all the text. A slide's title over a photo is no scan."""
    covered = sum(picture.width * picture.height for picture in drawing.pictures) / (sheet.width * sheet.height or 1)
    if not words:
        return covered > 0.05 or drawing.shapes > 50  # Letters may have been turned into outlines.
    return len(words) < 25 and covered > 0.4 and sheet.height > sheet.width


def mark_struck(words: list[Word], drawing: Drawing) -> None:
    """A rule through the middle of some words, which begins and ends with them, strikes them out."""
    if not 0 < len(drawing.across) <= MOST_MARKS:
        return
    by_height = sorted(words, key=BASELINE)
    for rule in set(drawing.across):
        y = (rule.top + rule.bottom) / 2
        near = by_height[bisect(by_height, y, key=BASELINE) : bisect(by_height, y + HIGHEST_STRIKE, key=BASELINE)]
        crossed = [
            word
            for word in near
            if 0.15 < (word.y - y) / word.style.size < 0.42 and rule.left < (word.left + word.right) / 2 < rule.right
        ]
        is_filled = sum(word.right - word.left for word in crossed) > 0.7 * rule.width  # Unlike the edge of a graph.
        if is_filled and sum(letter.isalnum() for word in crossed for letter in word.text) > 1:
            first, last = min(crossed, key=lambda word: word.left), max(crossed, key=lambda word: word.right)
            if abs(first.left - rule.left) + abs(last.right - rule.right) < 0.7 * first.style.size:
                first.text = f"~~{first.text}"
                last.text += "~~"


def note_marks(lines: list[Line], drawing: Drawing) -> None:
    if len(drawing.across) + len(drawing.dots) > MOST_MARKS:
        return
    for line in lines:
        line.underlined = any(
            0 <= rule.bottom - line.y < 0.4 * line.size
            and abs(rule.left - line.left) + abs(rule.right - line.right) < line.size
            for rule in drawing.across
        )
        line.bulleted = any(
            0 < line.left - dot.right < 1.5 * line.size and dot.top < line.y - 0.3 * line.size < dot.bottom
            for dot in drawing.dots
        )
