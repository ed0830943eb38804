"""PDF files. pdfium gives characters and their places; the modules beside this one find what a person would see."""

from collections import Counter
from contextlib import suppress
from itertools import pairwise
from pathlib import Path

import pypdfium2 as pdfium

from retrieval.readers.builder import HIDDEN_TEXT, Builder, looks_like_header
from retrieval.readers.formats import damaged
from retrieval.readers.hyphens import Hyphens
from retrieval.readers.pdf.headings import bookmarks_of, mark_headings
from retrieval.readers.pdf.pages import Page, read_page
from retrieval.readers.pdf.paragraphs import Body, Paragraph, under
from retrieval.readers.pdf.repetition import drop_furniture, drop_overlays
from retrieval.readers.pdf.tables import Table
from retrieval.readers.source import Source, check_pages, password_protected

PAGES_A_REPORT = 10


def open_pdf(path: Path) -> pdfium.PdfDocument:
    try:
        return pdfium.PdfDocument(path)
    except pdfium.PdfiumError as error:
        if error.err_code in (pdfium.raw.FPDF_ERR_PASSWORD, pdfium.raw.FPDF_ERR_SECURITY):
            raise password_protected() from error
        raise damaged("PDF") from error


def read(source: Source, out: Builder) -> None:
    with open_pdf(source.path) as document:
        out.page_count = count = len(document)
        check_pages(count)
        pages: list[Page] = []
        for index in range(count):
            with suppress(pdfium.PdfiumError):  # A page that cannot be loaded is named among those with no text.
                pages.append(read_page(document, index))
            if index % PAGES_A_REPORT == 0:
                scanned = sum(page.needs_recognition for page in pages)
                source.report(0.9 * (index - scanned) / count)
        bookmarks = bookmarks_of(document)
        body = body_of(pages)
        drop_furniture(pages, body)
        for page in pages:
            page.lay_out(body)
        mark_headings(pages, bookmarks, body)
        drop_overlays(pages)
        if any(page.needs_recognition for page in pages):
            from retrieval.readers.pdf.scans import read_scans  # Pillow is slow to import.

            read_scans(document, pages, source, out)
    hyphens = Hyphens(text for page in pages for block in page.blocks for text in texts_of(block))
    for page in pages:
        write(page, hyphens, out)
    out.page_labels = {page.number: page.label[:20] for page in pages if page.label not in ("", str(page.number))}
    if any(page.has_hidden_text for page in pages):
        out.withhold(HIDDEN_TEXT)
    out.warn_of_empty_pages(but=[page.number for page in pages if page.is_overlay])


def body_of(pages: list[Page]) -> Body:
    lines = [line for page in pages for line in page.lines]
    sizes: Counter[float] = Counter()
    for line in lines:
        sizes[line.size] += len(line.text)
    size = max(sizes, key=sizes.__getitem__, default=10.0)
    drops = Counter(
        round((after.y - line.y) / size, 1)
        for line, after in pairwise(lines)
        if line.size == after.size == size and 0.9 < (after.y - line.y) / size < 2.6 and len(line.text) > 40
    )
    leading = max(drops, key=drops.__getitem__, default=1.2)
    is_typed = sum(len(line.text) for line in lines if line.monospaced) > 0.9 * sizes.total()
    is_code = sum(line.text.endswith((";", "{", "}", ")", ":")) for line in lines) > 0.3 * len(lines)
    return Body(size, leading, is_typed and not is_code, sum(line.bold for line in lines) > 0.7 * len(lines))


def texts_of(block: Paragraph | Table) -> list[str]:
    return [block.text] if isinstance(block, Paragraph) else [cell for row in block.rows for cell in row]


def write(page: Page, hyphens: Hyphens, out: Builder) -> None:
    out.page = page.number
    header: Paragraph | None = None
    for before, block, after in zip([None, *page.blocks], page.blocks, [*page.blocks[1:], None], strict=False):
        if isinstance(block, Table):
            out.table(([*map(hyphens.resolve, row)] for row in block.rows), has_header=block.has_header)
            continue
        if not is_row(before):
            header = block if is_row(block) and is_row(after) and is_header(block) else None
        text = under(header, block) if header and is_row(block) else block.text
        out.add("table_header" if block is header else block.kind, hyphens.resolve(text), level=block.level)


def is_row(block: Paragraph | Table | None) -> bool:
    return isinstance(block, Paragraph) and block.kind == "table_row"


def is_header(row: Paragraph) -> bool:
    return looks_like_header(row.text.split(" | ")) and (len(row.cells) > 2 or row.lines[0].bold)
