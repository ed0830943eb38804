"""Excel workbooks and CSV files."""

import csv
import datetime
import io
import re
from collections import Counter
from collections.abc import Iterable
from itertools import islice
from typing import Any

from retrieval.extraction import UnreadableDocument
from retrieval.readers import limits
from retrieval.readers.builder import Builder
from retrieval.readers.source import Source, open_zip

HIDDEN_CELLS = "Hidden sheets, rows or columns were left out."


def read_csv(source: Source, out: Builder) -> None:
    csv.field_size_limit(limits.TEXT_FILE_BYTES)
    text = source.text()
    if declared := re.match(r"sep=(.)\n", text):
        text, delimiter = text[declared.end() :], declared[1]
    else:
        delimiter = max("\t;,|", key=lambda candidate: regularity(text[:50_000], candidate))
    add_sheet(csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=True), out)


def regularity(sample: str, delimiter: str) -> int:
    """How many rows agree on a number of cells. csv.Sniffer is misled by a title line and by decimal commas."""
    widths = Counter(map(len, islice(csv.reader(io.StringIO(sample), delimiter=delimiter), 100)))
    return max((rows for width, rows in widths.items() if width > 1), default=0)


def add_sheet(rows: Iterable[list[str]], out: Builder) -> None:
    table, cells = [], 0
    for row in rows:
        check_cells(cells := cells + len(row))
        table.append(row)
    out.table(table, has_header=True)


def check_cells(count: int) -> None:
    if count > limits.SHEET_CELLS:
        raise UnreadableDocument(f"A sheet has over {limits.SHEET_CELLS:,} cells. Upload only what learners ask about.")


def read_workbook(source: Source, out: Builder) -> None:
    import openpyxl  # It takes longer to import than a CSV file takes to read.

    with open_zip(source.path) as package:
        for name in package.namelist():
            if name.startswith("xl/worksheets/sheet"):
                check_cells(package.read(name).count(b"</c>"))
    with source.path.open("rb") as file:
        sheets = openpyxl.load_workbook(file, data_only=True, keep_links=False).worksheets
    for number, sheet in enumerate(sheets):
        source.report(number / len(sheets))
        if sheet.sheet_state != "visible":
            out.warn(HIDDEN_CELLS)
        elif rows := visible_rows(sheet, out):
            add_sheet_name(sheet.title, out)
            add_sheet(rows, out)


def add_sheet_name(name: str, out: Builder) -> None:
    if not re.fullmatch(r"(?:Sheet|Tabelle|Feuil|Hoja|Blad|Foglio) ?\d", name):
        out.add("heading", name, level=1)


def visible_rows(sheet: Any, out: Builder) -> list[list[str]]:
    # iter_rows() would create every cell up to the last formatted one, which can be a billion.
    values = {place: shown(cell) for place, cell in sheet._cells.items() if cell.value is not None}
    rows = {row for row, _ in values}
    for merged in sheet.merged_cells.ranges:
        for row in rows.intersection(range(merged.min_row + 1, merged.max_row + 1)):
            values[row, merged.min_col] = values.get((merged.min_row, merged.min_col), "")
    columns = {column for _, column in values}
    hidden_rows = {row for row, size in sheet.row_dimensions.items() if size.hidden}
    hidden_columns = {
        column for size in sheet.column_dimensions.values() if size.hidden for column in range(size.min, size.max + 1)
    }
    if rows & hidden_rows or columns & hidden_columns:
        out.warn(HIDDEN_CELLS)
    check_cells(len(rows) * len(columns))
    shown_columns = sorted(columns - hidden_columns)
    return [[values.get((row, column), "") for column in shown_columns] for row in sorted(rows - hidden_rows)]


def shown(cell: Any) -> str:
    value = cell.value
    if isinstance(value, datetime.datetime):
        return value.isoformat(" ", "minutes").removesuffix(" 00:00")
    if isinstance(value, datetime.time):
        return value.isoformat("minutes")
    if isinstance(value, bool) or not isinstance(value, int | float):
        return str(value)
    if "%" in re.sub(r'"[^"]*"|\\.', "", cell.number_format):
        return f"{value * 100:.10g}%"
    currency = re.search(r"[$€£¥](?!-)", cell.number_format.replace("[$", "["))
    return f"{currency[0] if currency else ''}{value:.15g}"
