"""Collects a reader's blocks into an Extraction. All text is cleaned here, before it gets its offsets."""

import re
from collections.abc import Iterable, Sequence
from itertools import groupby, takewhile

from retrieval.extraction import Block, BlockKind, Extraction, UnreadableDocument
from retrieval.readers import limits
from retrieval.readers.characters import clean, one_line
from retrieval.readers.merging import Cell, unmerged
from retrieval.readers.translation import _

STACKED = ("list_item", "table_row")
LONGEST_HEADING = 250
HIDDEN_TEXT = _("Text that a reader cannot see (hidden, white or tiny) was left out.")
REVIEW_MARKS = _("Comments and tracked deletions were left out.")


class Builder:
    def __init__(self) -> None:
        self.title = ""
        self.page: int | None = None  # Where the next blocks lie.
        self.page_count: int | None = None
        self.page_labels: dict[int, str] = {}
        self.warnings: list[str] = []
        self.has_hidden_parts = False
        self.blocks: list[Block] = []
        self._parts: list[str] = []

    def add(self, kind: BlockKind, text: str, *, level: int = 0, seconds: float | None = None) -> None:
        if kind == "code":
            text = re.sub(r"\A(?:[ \t]*\n)+", "", clean(text).rstrip())
        elif kind in ("heading", "table_header", "table_row"):
            text = one_line(text)
        else:
            text = "\n".join(filter(None, map(one_line, text.split("\n"))))
        if not text:
            return
        if kind == "heading" and len(text) > LONGEST_HEADING:
            kind, level = "paragraph", 0
        start = 0
        if self.blocks:
            last = self.blocks[-1]
            gap = "\n" if kind in STACKED and last.kind in (kind, "table_header") else "\n\n"
            self._parts.append(gap)
            start = last.end + len(gap)
        if start + len(text) > limits.CHARACTERS:
            raise UnreadableDocument(
                _("It has over {:,} characters of text. Split it into parts.").format(limits.CHARACTERS)
            )
        if kind == "heading" and not self.blocks:
            self.title = self.title or text
        self._parts.append(text)
        self.blocks.append(Block(kind, start, start + len(text), self.page, level, seconds))

    def table(self, rows: Iterable[Sequence[Cell]], *, has_header: bool = False) -> None:
        """Unless the file marks a header row, the first row is one if it looks the part."""
        table = unmerged(rows)
        used = sorted({column for row in table for column, cell in enumerate(row) if cell})
        table = [[row[column] for column in takewhile(len(row).__gt__, used)] for row in table]
        preamble = title_rows(table, len(used))
        for row in table[:preamble]:
            self.add("paragraph", " ".join(row))
        del table[:preamble]
        for number, row in enumerate(table):
            is_header = number == 0 and len(table) > 1 and (has_header or looks_like_header(row))
            self.add("table_header" if is_header else "table_row", " | ".join(row).rstrip(" |"))

    def warn(self, warning: str) -> None:
        if warning not in self.warnings:
            self.warnings.append(warning)

    def withhold(self, warning: str) -> None:
        """Note that something which the author hid was left out."""
        self.has_hidden_parts = True
        self.warn(warning)

    def warn_of_empty_pages(self, *, but: Iterable[int] = ()) -> None:
        accounted_for = {block.page for block in self.blocks}.union(but)
        if empty := [page for page in range(1, (self.page_count or 0) + 1) if page not in accounted_for]:
            self.warn(_("These pages gave no text: %s.") % page_list(empty))

    def finish(self) -> Extraction:
        if not self.blocks:
            cause = _("All of its text is hidden") if self.has_hidden_parts else _("No text was found in this file")
            raise UnreadableDocument(_("%s. Upload a version with visible text, or a sharp scan of it as PDF.") % cause)
        title = one_line(self.title)[:LONGEST_HEADING]
        text = "".join(self._parts)
        return Extraction(
            text, self.blocks, title, self.page_count, self.page_labels, self.warnings, self.has_hidden_parts
        )


def title_rows(table: list[list[str]], width: int) -> int:
    """How many sparse rows, such as a title or "Term: | Autumn", stand above the table proper."""
    filled = [sum(map(bool, row)) for row in table[:12]]
    if width < 2:
        return len(table)
    sparse = sum(1 for _ in takewhile(lambda count: count <= width / 2, filled))
    if width > 2 and sparse < len(filled) and looks_like_header(table[sparse]):
        return sparse
    return sum(1 for _ in takewhile(lambda row: row[0] and not any(row[1:]), table))


def looks_like_header(row: Sequence[str]) -> bool:
    """Column names are short words, where data has numbers, dates and sentences."""
    cells = [cell for cell in row if cell]
    if any(len(cell) > 60 for cell in cells) or cells[0].endswith(":"):
        return False
    with_digits = [any(map(str.isdigit, cell)) for cell in cells]
    return not any(with_digits) or (len(cells) > 2 and not with_digits[0] and bool(row[0]) and sum(with_digits) == 1)


def page_list(pages: Sequence[int]) -> str:
    """[2, 3, 4, 9] gives "2-4, 9"."""
    runs = [[page for _, page in run] for _, run in groupby(enumerate(pages), lambda pair: pair[1] - pair[0])]
    return ", ".join(str(run[0]) if len(run) == 1 else f"{run[0]}-{run[-1]}" for run in runs)
