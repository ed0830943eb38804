"""What pages repeat: running headers, footers, page numbers, and the steps by which a slide is uncovered."""

import re
from collections import Counter
from itertools import pairwise

from retrieval.readers.pdf.lines import Line
from retrieval.readers.pdf.pages import Page
from retrieval.readers.pdf.paragraphs import Body, Paragraph
from retrieval.readers.pdf.tables import Table

MARGIN = 0.15
NUMBER = re.compile(r"\d{1,5}")
# A sheet with a problem to a page numbers them as it does its pages.
NUMBERED_HEADING = re.compile(r"(?:problem|question|exercise|task|week|day|step|lab|part|unit) \d+\W*$", re.IGNORECASE)


def drop_furniture(pages: list[Page], body: Body) -> None:
    candidates = [(page, line, keys_of(line, page)) for page in pages for line in in_margins(page, body)]
    counts = Counter(key for _, _, keys in candidates for key in keys)
    enough = 2 if len(pages) < 5 else 3
    seen: set[str] = set()
    for page, line, keys in candidates:
        is_page_number = line.text == page.label or any(counts[key] >= enough for key in keys[1:])
        if is_page_number or counts[keys[0]] >= enough:
            # A header often names the course, and may be the only place that does.
            if is_page_number or line.text in seen or page.number > 2:
                page.parts = [p if isinstance(p, Table) else [x for x in p if x is not line] for p in page.parts]
            seen.add(line.text)


def in_margins(page: Page, body: Body) -> list[Line]:
    """The outermost lines, where a gap parts them from the rest."""
    lines = sorted(page.lines, key=lambda line: line.y)
    band = MARGIN * page.sheet.height
    found: dict[int, Line] = {}
    for side, edge in ((lines, page.sheet.top), (lines[::-1], page.sheet.bottom)):
        for count, line in enumerate(side[:8], 1):
            if abs(line.y - edge) > band * (1.3 if line.text.isdigit() else 1):
                break
            if count == len(side) or abs(side[count].y - line.y) > (body.leading + 0.3) * line.size:
                found |= {id(outer): outer for outer in side[:count]}
    largest = body.size * (1.15 if page.sheet.height > page.sheet.width else 0.95)
    return [line for line in found.values() if line.size <= largest or line.text.isdigit()]


def keys_of(line: Line, page: Page) -> list[tuple[object, ...]]:
    """The line as it stands; then, for a number that could count pages, how far it is from this page's."""
    y = round((line.y - page.sheet.top) / 4)
    keys: list[tuple[object, ...]] = [(y, line.text)]
    if not NUMBERED_HEADING.match(line.text) and len(line.text) < 200:
        for number in NUMBER.finditer(line.text):
            rest = NUMBER.sub("", line.text)
            keys.append((y, int(number[0]) - page.number, rest))
            is_apart = len(line.spans) > 1 and number[0] in (line.spans[0].text, line.spans[-1].text)
            if is_apart:  # The title beside it changes with each section.
                keys.append((y, int(number[0]) - page.number))
            if page.label == number[0]:
                keys.append((y, "label", rest))
    return keys


def drop_overlays(pages: list[Page]) -> None:
    """A slide that is uncovered step by step keeps each block on the page where it first stands."""
    contents = [[identity(block) for block in page.blocks] for page in pages]
    for (before, page), (earlier, current) in zip(pairwise(pages), pairwise(contents), strict=True):
        kept = set(earlier) & set(current)
        is_same_slide = (page.label and page.label == before.label) or (len(kept) == len(set(earlier)) > 1)
        if kept and is_same_slide and page.sheet.width > page.sheet.height:
            page.blocks = [block for block, key in zip(page.blocks, current, strict=True) if key not in kept]
            page.repeats_previous = True


def identity(block: Paragraph | Table) -> str:
    return block.text if isinstance(block, Paragraph) else str(block.rows)
