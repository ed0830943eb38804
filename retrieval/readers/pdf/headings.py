"""Which paragraphs are headings: those that a bookmark names, and those whose type stands out."""

import re
from collections import Counter, defaultdict
from itertools import pairwise

import pypdfium2 as pdfium

from retrieval.readers.characters import letters
from retrieval.readers.pdf.pages import Page
from retrieval.readers.pdf.paragraphs import Body, Paragraph
from retrieval.readers.pdf.tables import Table

DEEPEST = 6
NUMBERING = re.compile(r"(?:\w+ )?(?:\d+(?:\.\d+)*|[IVX]+|[A-Z])[.):]? ")
BREAKS_OFF = re.compile(r" [a-z]{1,3}$")  # With a word such as "to", "the" or "die".
Look = tuple[int, bool, bool]  # Size, capitals, bold: the greater, the higher the heading.


def bookmarks_of(document: pdfium.PdfDocument) -> dict[tuple[int, str], int]:
    """The level of each title on each page."""
    return {
        (index + 1, letters(bookmark.get_title())): min(bookmark.level + 1, DEEPEST)
        for bookmark in document.get_toc()
        if (destination := bookmark.get_dest()) and (index := destination.get_index()) is not None
    }


def mark_headings(pages: list[Page], bookmarks: dict[tuple[int, str], int], body: Body) -> None:
    bookmarked_levels: defaultdict[Look, Counter[int]] = defaultdict(Counter)
    by_look: defaultdict[Look, list[Paragraph]] = defaultdict(list)
    bookmarked_pages = {page for page, _ in bookmarks}
    for page in pages:
        page.blocks = with_whole_titles(page.blocks, body)
        for before, block in pairwise([None, *page.blocks]):
            if not isinstance(block, Paragraph) or len(block.text) > 160 or block.kind == "code":
                continue
            title = block.text.replace(" | ", " ")
            if page.number in bookmarked_pages and (level := bookmarked_level(title, page.number, bookmarks)):
                block.kind, block.level, block.text = "heading", level, title
                bookmarked_levels[look_of(block)][level] += 1
            elif stands_out(block, body) and not is_stacked(before, block, body):
                by_look[look_of(block)].append(block)
    is_deck = all(page.sheet.width > page.sheet.height for page in pages)
    level = 0
    for look in sorted({*by_look, *bookmarked_levels}, reverse=True):
        known = bookmarked_levels[look].most_common(1)
        level = known[0][0] if known else min(level + 1, DEEPEST)
        # "Readings" under each week's heading is set like it, but belongs to it.
        repeats = Counter(block.text for block in by_look[look])
        for block in by_look[look]:
            is_recurring = repeats[block.text] > 2 and not is_deck
            block.kind, block.level = "heading", min(level + is_recurring, DEEPEST)
            block.text = block.text.replace(" | ", " ")


def with_whole_titles(blocks: list[Paragraph | Table], body: Body) -> list[Paragraph | Table]:
    """Books print "Chapter 3" above the chapter's name, and a title page sets its lines far apart."""
    match blocks:
        case [Paragraph() as number, Paragraph() as name, *_] if (
            re.fullmatch(r"\w+ (?:\d+|[IVX]+|[A-Z])", number.text)
            and 1.5 * body.size < number.lines[0].size <= name.lines[0].size
        ):
            name.text = f"{number.text} {name.text}"
            return blocks[1:]
        case [Paragraph() as start, Paragraph() as end, *_] if (
            BREAKS_OFF.search(start.text)
            and look_of(start) == look_of(end)
            and end.lines[0].size > 1.15 * body.size
            and 0 < end.lines[0].y - start.lines[-1].y < 2 * end.lines[0].size
        ):
            end.text = f"{start.text} {end.text}"
            return blocks[1:]
    return blocks


def is_stacked(before: Paragraph | Table | None, block: Paragraph, body: Body) -> bool:
    """Of several bold lines in a row, only the first heads anything."""
    return (
        isinstance(before, Paragraph)
        and look_of(before) == look_of(block)
        and stands_out(before, body)
        and 0 < block.lines[0].y - before.lines[-1].y < (body.leading + 0.3) * block.lines[0].size
    )


def bookmarked_level(title: str, page: int, bookmarks: dict[tuple[int, str], int]) -> int:
    spellings = {letters(title), letters(NUMBERING.sub("", title, count=1))} - {""}
    return max((bookmarks.get((page, spelling), 0) for spelling in spellings), default=0)


def look_of(block: Paragraph) -> Look:
    line = block.lines[0]
    return round(line.size), block.text.isupper(), line.bold


def stands_out(block: Paragraph, body: Body) -> bool:
    text, first = block.text, block.lines[0]
    is_words = sum(map(str.isalpha, text)) > max(2, 0.4 * len(text)) and not re.search(r"[=@<]|://|^[a-z•]", text)
    if not is_words or len(block.lines) > 3 or text.endswith((",", ";")):
        return False
    if block.kind == "table_row" and (len(block.cells) > 2 or not re.match(r"[\d.]+ \| .*\D$", text)):
        return False
    if len(first.spans) > 1 and first.spans[-1].text.isdigit():
        return False  # A line of the table of contents.
    if first.size > 1.15 * body.size:
        return not text.endswith(".") or len(text) < 50
    is_marked = all((line.bold and not body.bold) or line.underlined for line in block.lines) or (
        text.isupper() and len(text) > 6 and not any(map(str.isdigit, text[3:]))
    )
    is_statement = (text.endswith((".", "!")) and len(text) > 30) or bool(re.match(r"[^\d:]+: .*\d", text))
    return is_marked and len(text) < 120 and not is_statement and first.size > 0.9 * body.size
