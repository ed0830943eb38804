"""The pages of a PDF that are pictures of text."""

from contextlib import closing

import pypdfium2 as pdfium

from retrieval.extraction import UnreadableDocument
from retrieval.readers import ocr
from retrieval.readers.builder import Builder, page_list
from retrieval.readers.pdf.pages import Page
from retrieval.readers.pdf.paragraphs import Paragraph
from retrieval.readers.source import Source
from retrieval.readers.translation import _

DOTS_A_POINT = 300 / 72


def read_scans(document: pdfium.PdfDocument, pages: list[Page], source: Source, out: Builder) -> None:
    scans = [page for page in pages if page.needs_recognition]
    ocr.check_scanned(len(scans))
    try:
        source.program("tesseract")
    except UnreadableDocument as unavailable:
        if len(scans) > len(pages) / 2:
            raise
        unread = _("These pages are pictures, and were not read: %s.") % page_list([scan.number for scan in scans])
        out.warn(f"{unread} {unavailable}")
        return
    recognised = []
    for done, scan in enumerate(scans):
        source.report(0.9 * (len(pages) - len(scans) + done) / len(pages))
        with closing(document[scan.number - 1]) as page:
            scale = min(DOTS_A_POINT, ocr.LONGEST_SIDE / max(page.get_size()))
            passages = ocr.recognise(page.render(scale=scale, grayscale=True).to_pil(), source)
        if sum(len(passage.text) for passage in passages) > 1.5 * sum(len(line.text) for line in scan.lines):
            scan.blocks = [
                Paragraph("heading" if is_heading else "paragraph", [], level=2 * is_heading, text=text)
                for text, is_heading in passages
            ]
            recognised.append(scan.number)
    ocr.warn_of_scans(recognised, out)
