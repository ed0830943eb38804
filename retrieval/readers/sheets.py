"""Excel workbooks and CSV files."""

import csv
import datetime
import io
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from decimal import ROUND_HALF_UP, Decimal, localcontext
from itertools import islice
from typing import Any

from retrieval.extraction import UnreadableDocument
from retrieval.readers import limits
from retrieval.readers.builder import REVIEW_MARKS, Builder
from retrieval.readers.characters import raised, struck, unfenced, with_address
from retrieval.readers.merging import Cell, Merged
from retrieval.readers.source import Source, open_zip
from retrieval.readers.translation import _

HIDDEN_CELLS = _("Hidden sheets, rows or columns were left out.")
UNCALCULATED = re.compile(rb"(?<!t=\"str\")><f>[^<]*</f>(?:<v ?/>|<v></v>)?</c>")


def read_csv(source: Source, out: Builder) -> None:
    csv.field_size_limit(limits.TEXT_FILE_BYTES)
    text = unfenced(source.text())
    if declared := re.match(r'sep=([^"\n])\n', text):
        text, delimiter = text[declared.end() :], declared[1]
    else:
        delimiter = max("\t;,|", key=lambda candidate: regularity(text[:50_000], candidate))
    add_sheet(csv.reader(io.StringIO(text), delimiter=delimiter, skipinitialspace=delimiter != " "), out)


def regularity(sample: str, delimiter: str) -> int:
    """How many rows agree on a number of cells. csv.Sniffer is misled by a title line and by decimal commas."""
    widths = Counter(map(len, islice(csv.reader(io.StringIO(sample), delimiter=delimiter), 100)))
    return max((rows for width, rows in widths.items() if width > 1), default=0)


def add_sheet(rows: Iterable[Sequence[Cell]], out: Builder) -> None:
    table, cells = [], 0
    for row in rows:
        check_cells(cells := cells + len(row))
        table.append(row)
    out.table(table, has_header=True)


def check_cells(count: int) -> None:
    if count > limits.SHEET_CELLS:
        raise UnreadableDocument(
            _("A sheet has over {:,} cells. Upload only what learners ask about.").format(limits.SHEET_CELLS)
        )


def read_workbook(source: Source, out: Builder) -> None:
    import openpyxl  # It takes longer to import than a CSV file takes to read.

    with open_zip(source.path) as package:
        for name in package.namelist():
            if name.startswith("xl/worksheets/sheet"):
                check_cells((markup := package.read(name)).count(b"</c>"))
                if UNCALCULATED.search(markup):
                    out.warn(_("Some formulas have no saved result, so they read as empty. Open the file and save it."))
            elif name.startswith(("xl/comments", "xl/threadedComments")):
                out.withhold(REVIEW_MARKS)
    with source.path.open("rb") as file:
        sheets = openpyxl.load_workbook(file, data_only=True, keep_links=False, rich_text=True).worksheets
    for number, sheet in enumerate(sheets):
        source.report(number / len(sheets))
        if sheet.sheet_state != "visible":
            out.withhold(HIDDEN_CELLS)
        elif rows := visible_rows(sheet, out):
            add_sheet_name(sheet.title, out)
            add_sheet(rows, out)


def add_sheet_name(name: str, out: Builder) -> None:
    if not re.fullmatch(r"(?:Sheet|Tabelle|Feuil|Hoja|Blad|Foglio) ?\d?", name):
        out.add("heading", name, level=1)


def visible_rows(sheet: Any, out: Builder) -> list[list[Cell]]:
    # iter_rows() would create every cell up to the last formatted one, which can be a billion.
    values: dict[tuple[int, int], Cell] = {}
    for place, cell in sheet._cells.items():
        if cell.value is not None and cell.number_format == ";;;":
            out.withhold(HIDDEN_CELLS)
        elif cell.value is not None:
            text = with_address(shown(cell), (cell.hyperlink and cell.hyperlink.target) or "")
            values[place] = struck(text) if cell.font.strike else text
    rows = {row for row, _ in values}
    columns = {column for _, column in values}
    hidden_rows = {row for row, size in sheet.row_dimensions.items() if size.hidden}
    hidden_columns = {
        column for size in sheet.column_dimensions.values() if size.hidden for column in range(size.min, size.max + 1)
    }
    if rows & hidden_rows or columns & hidden_columns:
        out.withhold(HIDDEN_CELLS)
    check_cells(len(rows) * len(columns))
    rows, columns = rows - hidden_rows, columns - hidden_columns
    for merged in sheet.merged_cells.ranges:
        down = [row for row in range(merged.min_row, merged.max_row + 1) if row in rows]
        across = [column for column in range(merged.min_col, merged.max_col + 1) if column in columns]
        if down and across:
            content = values.get((merged.min_row, merged.min_col), "")
            values |= {(down[0], column): Merged.LEFT for column in across}
            values |= {(row, across[0]): Merged.UP for row in down}
            values[down[0], across[0]] = content
    in_order = sorted(columns)
    return [[values.get((row, column), "") for column in in_order] for row in sorted(rows)]


def shown(cell: Any) -> str:
    value = cell.value
    if isinstance(value, list):
        return "".join(map(styled, value))
    if isinstance(value, datetime.datetime):  # Adding up times leaves 13:29:59.999.
        return (value + datetime.timedelta(seconds=0.5)).isoformat(" ", "minutes").removesuffix(" 00:00")
    if isinstance(value, datetime.time):
        return value.isoformat("seconds" if "s" in cell.number_format and value.second else "minutes")
    if isinstance(value, bool) or not isinstance(value, int | float):
        return str(value)
    return formatted(value, cell.number_format)


def styled(run: Any) -> str:
    font = getattr(run, "font", None)
    text = raised(str(run)) if font and font.vertAlign == "superscript" else str(run)
    return struck(text) if font and font.strike else text


def formatted(number: float, pattern: str) -> str:
    """With the decimals, leading zeros, unit and currency that the sheet shows."""
    pattern = pattern.split(";")[0]
    currency = re.search(r"[$€£¥](?!-)", pattern.replace("[$", "["))
    unit = re.search(r'[0#](?:\\? )?"([^"$€£¥]+)"$', pattern)
    bare = re.sub(r'"[^"]*"|\\.|\[[^\]]*\]', "", pattern)
    number *= 100 if "%" in bare else 1
    text = f"{number:.15g}"
    if (digits := re.search(r"(0+)(?:\.([0#]+))?", bare)) and not re.search("[Ee/]|0,+(?![0#])", bare):
        with localcontext(rounding=ROUND_HALF_UP):
            text = f"{Decimal(text):.{len(digits[2] or '')}f}".zfill(len(digits[1]))
    return f"{currency[0] if currency else ''}{text}{'%' * ('%' in bare)}{f' {unit[1].strip()}' if unit else ''}"
