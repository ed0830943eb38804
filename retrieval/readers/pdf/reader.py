"""PDF files."""

import pypdfium2 as pdfium

from retrieval.readers.builder import Builder
from retrieval.readers.source import Source, check_pages, password_protected


def read(source: Source, out: Builder) -> None:
    try:
        document = pdfium.PdfDocument(source.path)
    except pdfium.PdfiumError as error:
        if error.err_code == pdfium.raw.FPDF_ERR_PASSWORD:
            raise password_protected() from error
        raise
    with document:
        check_pages(len(document))
        out.page_count = len(document)
        for out.page, page in enumerate(document, 1):
            out.add("paragraph", " ".join(page.get_textpage().get_text_range().split()))
