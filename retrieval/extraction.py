"""What reading a file yields: its text, and the structure laid over that text."""

import re
from dataclasses import dataclass, field
from typing import Literal

BlockKind = Literal["heading", "paragraph", "list_item", "table_header", "table_row", "code", "math", "caption"]

CELL_EDGE = re.compile(r"(?<!\S)\|(?!\S)")


def cells_of(row: str) -> list[str]:
    """An empty cell leaves two bars with one space between them, or a bar at the start."""
    return [cell.strip() for cell in CELL_EDGE.split(row)]


class UnreadableDocument(Exception):
    """The message names the cause and what the instructor can do about it."""


@dataclass(frozen=True, slots=True)
class Block:
    """`text[start:end]` of an extraction. A block lies on one page."""

    kind: BlockKind
    start: int
    end: int
    page: int | None = None  # The physical page or slide, from 1.
    level: int = 0  # Of a heading, from 1.
    seconds: float | None = None  # Where a caption starts in its recording.


@dataclass(frozen=True, slots=True)
class Extraction:
    """Blocks are in reading order, do not overlap, and have only white space between them."""

    text: str
    blocks: list[Block]
    title: str = ""
    page_count: int | None = None
    page_labels: dict[int, str] = field(default_factory=dict)  # Printed labels that differ from the physical page.
    warnings: list[str] = field(default_factory=list)
    has_hidden_parts: bool = False  # The file holds something that its author hid, and that `text` lacks.
