"""A document's text laid out for reading, a part at a time."""

from bisect import bisect_right
from dataclasses import dataclass
from itertools import groupby

from retrieval.extraction import Block, Extraction, cells_of

PART_CHARACTERS = 30_000
CONTENTS_ENTRIES = 200
LAYOUTS = {"list_item": "list", "table_header": "table", "table_row": "table"}


@dataclass(frozen=True)
class Line:
    block: Block
    text: str

    @property
    def cells(self) -> list[str]:
        return cells_of(self.text)

    @property
    def heading_level(self) -> int:
        return min(self.block.level + 1, 6)

    @property
    def time(self) -> str:
        minutes, seconds = divmod(int(self.block.seconds or 0), 60)
        return f"{minutes // 60}:{minutes % 60:02}:{seconds:02}" if minutes >= 60 else f"{minutes}:{seconds:02}"


@dataclass(frozen=True)
class Run:
    """Neighbouring blocks that form one list, one table, or plain text."""

    layout: str
    lines: list[Line]


@dataclass(frozen=True)
class Sheet:
    page: int | None
    label: str
    runs: list[Run]


class Reading:
    def __init__(self, extraction: Extraction) -> None:
        self.extraction = extraction
        self.parts: list[list[Block]] = []
        for block in extraction.blocks:
            if not self.parts or starts_part(self.parts[-1], block):
                self.parts.append([])
            self.parts[-1].append(block)

    def part_with_page(self, page: int) -> int:
        """Parts count from 1."""
        return max(1, bisect_right(self.parts, page, key=lambda part: part[0].page or 0))

    def contents(self) -> list[tuple[int, Line]]:
        """The top headings, each with its part."""
        headings = [(n, block) for n, part in enumerate(self.parts, 1) for block in part if block.kind == "heading"]
        levels = sorted({block.level for _, block in headings})
        for depth in (levels[:2], levels[:1]):
            top = [(number, self.line(block)) for number, block in headings if block.level in depth]
            if len(top) <= CONTENTS_ENTRIES:
                return top
        return []

    def sheets(self, blocks: list[Block]) -> list[Sheet]:
        sheets = []
        for page, on_page in groupby(blocks, lambda block: block.page):
            alike = groupby(on_page, lambda block: LAYOUTS.get(block.kind, "text"))
            runs = [Run(layout, [self.line(block) for block in run]) for layout, run in alike]
            sheets.append(Sheet(page, self.extraction.page_labels.get(page or 0, ""), runs))
        return sheets

    def line(self, block: Block) -> Line:
        return Line(block, self.extraction.text[block.start : block.end])


def starts_part(part: list[Block], block: Block) -> bool:
    """At a new page if there are pages, and otherwise at a heading if one comes soon."""
    length = block.start - part[0].start
    if block.page:
        return length > PART_CHARACTERS and block.page != part[-1].page
    return length > PART_CHARACTERS * (1 if block.kind == "heading" else 2)
