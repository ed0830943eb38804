"""What pages repeat: running headers, footers, page numbers, and the steps by which a slide is uncovered."""

import re
from collections import Counter
from itertools import pairwise

from retrieval.readers.pdf.lines import Line
from retrieval.readers.pdf.pages import Page
from retrieval.readers.pdf.paragraphs import Body, Paragraph
from retrieval.readers.pdf.tables import Table

MARGIN = 0.15
SHORTEST_WORDING = 8  # Letters: more than "Page 1 of 9" has.
NUMBER = re.compile(r"\d{1,5}")
# A sheet with a problem to a page numbers them as it does its pages.
NUMBERED_HEADING = re.compile(r"(?:problem|question|exercise|task|week|day|step|lab|part|unit) \d+\W*$", re.IGNORECASE)


def drop_furniture(pages: list[Page], body: Body) -> None:
    """A header often names the course, so words that stand nowhere else are kept once."""
    candidates = [(page, line, keys_of(line, page)) for page in pages for line in in_margins(page, body)]
    counts = Counter(key for key, _ in {(key, page.number) for page, _, keys in candidates for key in keys})
    enough = 2 if len(pages) < 4 else 3
    furniture = {
        id(line): line
        for page, line, keys in candidates
        if line.text == page.label or any(counts[key] >= enough for key in keys)
    }
    known = {
        wording(line) for page in pages for line in page.lines if id(line) not in furniture and len(line.text) < 80
    }
    # A deck's footer is put together from its title slide, and its navigation bar from the contents.
    front = {word for page in pages[:2] for line in page.lines if id(line) not in furniture for word in words_in(line)}
    for key, line in list(furniture.items()):
        is_new = (words := wording(line)) not in known and not front.issuperset(words_in(line))
        if is_new and len(words) > SHORTEST_WORDING:
            known.add(words)
            del furniture[key]
    for page in pages:
        page.parts = [
            part if isinstance(part, Table) else [line for line in part if id(line) not in furniture]
            for part in page.parts
        ]


def wording(line: Line) -> str:
    return "".join(filter(str.isalpha, line.text)).casefold()


def words_in(line: Line) -> list[str]:
    """Without the "2/28" of a slide's counter."""
    return re.findall(r"\w+", re.sub(r"\d+ ?/ ?\d+$", "", line.text.casefold()))


def in_margins(page: Page, body: Body) -> list[Line]:
    """The outermost lines, where a gap parts them from the rest."""
    lines = sorted(page.lines, key=lambda line: line.y)
    band = MARGIN * page.sheet.height
    found: dict[int, Line] = {}
    for side, edge in ((lines, page.sheet.top), (lines[::-1], page.sheet.bottom)):
        for count, line in enumerate(side[:8], 1):
            if abs(line.y - edge) > band * (1.3 if line.text.isdigit() else 1):
                break
            is_apart = count == len(side) or abs(side[count].y - line.y) > (body.leading + 0.3) * line.size
            if is_apart or (count == 1 and line.text.isdigit()):
                found |= {id(outer): outer for outer in side[:count]}
    largest = body.size * (1.15 if page.sheet.height > page.sheet.width else 0.95)
    return [line for line in found.values() if line.size <= largest or line.text.isdigit()]


def keys_of(line: Line, page: Page) -> list[tuple[object, ...]]:
    """The line as it stands; then, for a number that could count pages, how far it is from this page's."""
    y = round((line.y - page.sheet.top) / 4)
    keys: list[tuple[object, ...]] = [(y, line.text)] if not line.monospaced or len(line.text) > 8 else []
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
    """A slide that is uncovered step by step keeps each block on the last page that shows it."""
    for page, following in pairwise(pages):
        if page.sheet.width < page.sheet.height or not page.blocks:
            continue
        shown_next = " ".join(map(identity, following.blocks))
        own = [block for block in page.blocks if identity(block) not in shown_next]
        if (page.label and page.label == following.label) or (not own and len(page.blocks) > 1):
            titles = [block for block in page.blocks[:1] if own and block is not own[0] and is_heading(block)]
            page.blocks, page.is_overlay = titles + own, True


def is_heading(block: Paragraph | Table) -> bool:
    return isinstance(block, Paragraph) and block.kind == "heading"


def identity(block: Paragraph | Table) -> str:
    return block.text if isinstance(block, Paragraph) else str(block.rows)
