"""The order in which a person reads the blocks of a page."""

import re

from retrieval.readers.hyphens import join_lines
from retrieval.readers.pdf.geometry import Box
from retrieval.readers.pdf.paragraphs import SENTENCE_ENDS, Body, Paragraph
from retrieval.readers.pdf.tables import Table

MOST_BLOCKS_TO_ORDER = 150
CAPTION = re.compile(r"\w+\.? [\dIVX.]+[:.] ")


def in_reading_order(blocks: list[Paragraph | Table]) -> list[Paragraph | Table]:
    """Drawing order is nearly always right, and keeps columns apart. But a title or a text box may be drawn last."""
    if len(blocks) > MOST_BLOCKS_TO_ORDER:
        return blocks
    ordered: list[tuple[Box, Paragraph | Table]] = []
    for block in blocks:
        box = block.box
        place = len(ordered)
        for position in reversed(range(len(ordered))):
            other = ordered[position][0]
            if min(box.right, other.right) > max(box.left, other.left):
                if other.top < box.bottom:
                    break
                place = position
        ordered.insert(place, (box, block))
    return [block for _, block in ordered]


def tidied(blocks: list[Paragraph | Table], body: Body) -> list[Paragraph | Table]:
    """Mend a sentence that a footnote or figure cut in two, and gather the stray labels of a figure."""
    result: list[Paragraph | Table] = []
    unfinished: Paragraph | None = None
    labels: Paragraph | None = None
    for block in blocks:
        if isinstance(block, Table) or block.kind not in ("paragraph", "list_item"):
            result.append(block)
            labels = None
            continue
        is_label = len(block.text) < 4 or not any(map(str.isalpha, block.text))
        is_prose = abs(block.lines[0].size - body.size) < 0.3 and " " in block.text and not CAPTION.match(block.text)
        if is_label and labels:
            labels.text += f" {block.text}"
        elif is_prose and unfinished and block.text[0].islower() and block.lines[0].left > unfinished.lines[-1].right:
            unfinished.text = join_lines([unfinished.text, block.text])
            unfinished = None
        else:
            result.append(block)
            labels = block if is_label else None
            if is_prose and block.text.endswith(SENTENCE_ENDS):
                unfinished = None
            elif is_prose and len(block.text) > 40:
                unfinished = block
    return result
