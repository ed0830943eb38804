"""Spreadsheets in and out. Text stays text in one that we write."""

import csv
import io
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from itertools import chain, islice

from django.http import StreamingHttpResponse
from django.utils import timezone
from django.utils.http import content_disposition_header

from retrieval.extraction import UnreadableDocument
from retrieval.readers.characters import decode
from tenants.context import enter, entered_organization

FORMULA_STARTS = ("=", "+", "-", "@", "＝", "＋", "－", "＠")
# Without it, Excel reads UTF-8 as the local code page.
BYTE_ORDER_MARK = "\ufeff"
ROWS_PER_CHUNK = 500
OFFICE_AND_PDF = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0", b"%PDF")


def text_in(data: bytes) -> str | None:
    """None if it was not saved as text, as a workbook is not."""
    try:
        return None if data.startswith(OFFICE_AND_PDF) else decode(data)
    except UnreadableDocument:
        return None


def cell(value: object) -> object:
    if isinstance(value, datetime):
        return timezone.localtime(value).isoformat(timespec="seconds")
    if isinstance(value, str) and (value.lstrip().startswith(FORMULA_STARTS) or value.startswith(("\t", "\r", "\n"))):
        return f"'{value}"
    return value


def csv_chunks(header: Sequence[object], rows: Iterable[Sequence[object]]) -> Iterator[str]:
    """Rows are drawn as the chunks are, inside the organization that is entered now."""
    organization, remaining = entered_organization(), chain([header], rows)

    def next_chunk() -> str:
        text = io.StringIO()
        # Text is always quoted, or a spreadsheet that splits on semicolons would start a cell inside it.
        writer = csv.writer(text, quoting=csv.QUOTE_NONNUMERIC)
        with enter(organization):
            writer.writerows(map(cell, row) for row in islice(remaining, ROWS_PER_CHUNK))
        return text.getvalue()

    return chain([BYTE_ORDER_MARK], iter(next_chunk, ""))


def csv_response(filename: str, header: Sequence[object], rows: Iterable[Sequence[object]]) -> StreamingHttpResponse:
    headers = {"Content-Disposition": content_disposition_header(True, filename) or "", "Cache-Control": "no-store"}
    return StreamingHttpResponse(csv_chunks(header, rows), content_type="text/csv; charset=utf-8", headers=headers)
