"""Quotes as Markdown: prose in block quotes, rows in tables, code in fences."""

from collections.abc import Iterator
from itertools import groupby

import regex

from retrieval.extraction import cells_of
from tutor.chat.drafts import Draft
from tutor.chat.lines import header_of
from tutor.chat.links import links_in
from tutor.chat.quoting import Quotes
from tutor.chat.sources import CELL_BREAK, LIST_MARKER, Span, joined

MATH_OR_CODE = regex.compile(r"(\$\$.+?\$\$|\$[^\s$](?:[^$]*[^\s$])?\$(?!\d)|\\\(.+?\\\)|`[^`]+`)")
SPECIAL = regex.compile(r"[\\*`]|(?<![\w/])_|~(?=~)|&(?=#?\w+;)|^[#>+=-]|(?<=^\d+)[.)]")


def written(quotes: Quotes) -> Draft:
    draft = Draft(links_in("\n".join(span.text for run in quotes.runs for span in run)))
    headers = {span: header_of(line, at) for line in quotes.lines for at, span in enumerate(line) if span.is_row}
    open_table = None
    for run in with_rows_in_order(quotes.runs, headers):
        for layout, spans in groupby(run, lambda span: "row" if span.is_row else "code" if span.is_code else "prose"):
            part = list(spans)
            if layout == "row":
                header = headers.get(part[0], "")
                rows = [row for row in part if row.text != header]
                if header and rows:
                    write_rows(draft, header, rows, continues=header == open_table)
                    open_table = header
                    continue
            open_table = None
            draft.write("\n\n")
            if layout == "code":
                code = "\n\n".join(span.text for span in part)
                fence = "`" * max([3, *(len(ticks) + 1 for ticks in regex.findall("`+", code))])
                draft.write(f"{fence}\n{code}\n{fence}\n")
                draft.cite(joined(part))
            else:
                write_prose(draft, part)
    draft.close()
    return draft


def with_rows_in_order(runs: list[list[Span]], headers: dict[Span, str]) -> Iterator[list[Span]]:
    """Quotes come best first, but those that will be shown as one table read as the document has them."""

    def table_of(run: list[Span]) -> object:
        header = headers.get(run[0])
        return (run[0].hit.version_id, header) if header and run[-1].is_row else run[0]

    for _, together in groupby(runs, table_of):
        yield from sorted(together, key=lambda run: run[0].start)


def write_rows(draft: Draft, header: str, rows: list[Span], *, continues: bool) -> None:
    names = cells_of(header)
    if not continues:
        draft.write(f"\n\n| {' | '.join(map(cell, names))} |\n|{' --- |' * len(names)}")
    for row in rows:
        cells, last = cells_of(row.text), len(names) - 1
        draft.write(f"\n| {' | '.join(map(cell, [*cells[:last], CELL_BREAK.join(cells[last:])]))}")
        draft.cite([row])
        draft.write(" |")


def write_prose(draft: Draft, spans: list[Span]) -> None:
    for position, span in enumerate(spans):
        if span.is_item:
            marker = LIST_MARKER.match(span.text)[0].strip()
            bullet = marker if marker[0].isdigit() else "-"
            draft.write(f"\n> {bullet} " if position else f"> {bullet} ")
            draft.write(literal(span.text.removeprefix(marker)))
        elif span.is_row:  # Of a table with no header.
            draft.write(("\n> - " if position else "> - ") + literal(span.text))
        else:
            last = spans[position - 1]
            is_apart = span.opens_line and (span.start > span.hit.start or span.start > last.end + 1 or last.is_item)
            draft.write(("> " if not position else "\n>\n> " if is_apart else " ") + literal(span.text))
    draft.cite(joined(spans))


def cell(text: str) -> str:
    return literal(text).replace("|", "\\|")


def literal(text: str) -> str:
    """As Markdown that shows this text, with its formulas typeset."""
    parts = MATH_OR_CODE.split(" ".join(text.split()))
    return "".join(part if at % 2 else SPECIAL.sub(r"\\\g<0>", part) for at, part in enumerate(parts))
