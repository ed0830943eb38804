"""Cut a document by its structure into passages of a few sentences."""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, repeat

import regex

from retrieval.extraction import Block, Extraction, cells_of
from retrieval.index.sentences import sentences, trimmed

# Raise it when passages, their labels or their terms change: indexes built before are then reported as outdated.
CHUNKER_VERSION = 1
TARGET_SIZE = 320
LONGEST_LABEL = 120
LONGEST_TABLE_HEADER = 400
LONGEST_LABELLED = 3 * TARGET_SIZE

WIDE = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}]")
LINE = regex.compile(r"[^\n]+")


@dataclass(frozen=True, slots=True)
class Chunk:
    start: int
    end: int
    page: int | None
    headings: tuple[str, ...]
    table_header: str  # Of a table that began in an earlier passage.
    paragraph: int  # The same for passages that were cut apart inside a paragraph.
    section: int  # The same for passages that follow each other under one heading.
    labelled: str  # The text with its cells named by their columns, if it holds rows of a wide table.


@dataclass(frozen=True, slots=True)
class Piece:
    """What is never cut: a sentence, a row, a line of code."""

    start: int
    end: int
    size: int
    block: Block
    headings: tuple[str, ...]
    table_header: str


def chunk(extraction: Extraction) -> list[Chunk]:
    """Passages are in order, do not overlap, lie on one page each, and together hold all the text."""
    chunks, before, paragraph, section = [], None, 0, 0
    for passage in (passage for run in runs(pieces(extraction)) for passage in pack(run)):
        first, last = passage[0], passage[-1]
        if before:
            paragraph += first.block is not before.block
            section += last.headings != before.headings
        place = (first.start, last.end, first.block.page, last.headings)
        chunks.append(Chunk(*place, first.table_header, paragraph, section, labelled(extraction.text, passage)))
        before = last
    return chunks


def size_of(text: str) -> int:
    """In Latin characters: one of Chinese, Japanese or Korean says about as much as three."""
    return len(text) + 2 * len(WIDE.findall(text))


def pieces(extraction: Extraction) -> Iterator[Piece]:
    text = extraction.text
    path: list[tuple[int, str]] = []
    header = ""
    for block in extraction.blocks:
        words = text[block.start : block.end]
        if block.kind == "heading":
            path = [*(entry for entry in path if entry[0] < block.level), (block.level, words[:LONGEST_LABEL])]
        if block.kind != "table_row":
            header = ""
        headings = tuple(heading for _, heading in path)
        for start, end in spans(words, block):
            yield Piece(block.start + start, block.start + end, size_of(words[start:end]), block, headings, header)
        if block.kind == "table_header":
            header = words[:LONGEST_TABLE_HEADER]


def spans(words: str, block: Block) -> Iterator[tuple[int, int]]:
    if block.kind in ("paragraph", "list_item", "caption") or size_of(words) > 2 * TARGET_SIZE:
        whole = [line.span() for line in LINE.finditer(words)] if block.kind == "code" else sentences(words)
    else:
        whole = [(0, len(words))]
    for start, end in whole:
        yield from (span for span in shortened(words, start, end) if span[0] < span[1])


def shortened(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    """Halve what is too long for the models to read, at a line end or a space if there is one near the middle."""
    if end - start <= 2 * TARGET_SIZE and size_of(text[start:end]) <= 2 * TARGET_SIZE:
        yield trimmed(text, start, end)
        return
    middle, reach = (start + end) // 2, (end - start) // 4
    breaks = (text.rfind(mark, middle - reach, middle) + 1 for mark in ("\n", "; ", "，", ", ", " "))
    cut = next(filter(None, breaks), middle)
    yield from shortened(text, start, cut)
    yield from shortened(text, cut, end)


def runs(found: Iterator[Piece]) -> Iterator[list[Piece]]:
    """Stretches that a passage never leaves: a page, a section, a table. Headings stay with what follows them."""
    run: list[Piece] = []
    for piece in found:
        if run:
            last = run[-1].block
            opens_part = piece.block is not last and piece.block.kind in ("heading", "table_header")
            if piece.block.page != last.page or (opens_part and last.kind != "heading"):
                yield run
                run = []
        run.append(piece)
    if run:
        yield run


def pack(run: list[Piece]) -> list[list[Piece]]:
    """The pieces of each passage: cuts that give even sizes and spare paragraphs where they can."""
    best = [(0.0, 0)]  # For each number of pieces: the least cost of cutting them, and where the last passage starts.
    for stop in range(1, len(run) + 1):
        options: list[tuple[float, int]] = []
        size = 0
        for first in range(stop - 1, -1, -1):
            size += run[first].size + 1
            if options and size > 2 * TARGET_SIZE:
                break
            options.append((best[first][0] + (size / TARGET_SIZE - 1) ** 2 + cost_of_cut(run, first), first))
        best.append(min(options))
    passages, stop = [], len(run)
    while stop:
        passages.append(run[best[stop][1] : stop])
        stop = best[stop][1]
    return passages[::-1]


def cost_of_cut(run: list[Piece], before: int) -> float:
    if before and run[before - 1].block.kind in ("heading", "table_header"):
        return 3.0
    return 0.4 if before and run[before].block is run[before - 1].block else 0.0


def labelled(text: str, passage: list[Piece]) -> str:
    """The reranker makes more of "Name: Ada, Role: Instructor." than of cells between bars."""
    # Two columns are often keys and values, whose first row only looks like a header.
    if not any(len(cells_of(piece.table_header)) > 2 for piece in passage if piece.block.kind == "table_row"):
        return ""
    lines = []
    for piece in passage:
        line, block = text[piece.start : piece.end], piece.block
        if piece.table_header and block.kind == "table_row" and piece.start == block.start:
            cells = zip(chain(cells_of(piece.table_header), repeat("")), cells_of(line), strict=False)
            line = ", ".join(f"{name}: {cell}" if name else cell for name, cell in cells if cell) + "."
        if block.kind != "table_header":
            lines.append(line)
    whole = "\n".join(lines)
    return whole if size_of(whole) <= LONGEST_LABELLED else ""


def context_of(title: str, passage: Chunk, text: str, description: str) -> str:
    """Where a passage stands, for the models and the keyword index to read before its text."""
    parts = (title[:LONGEST_LABEL], *passage.headings[-2:])
    path = " > ".join(dict.fromkeys(part for part in parts if part not in text[: 2 * LONGEST_LABEL]))
    return "".join(f"{line}\n" for line in (path, description, passage.table_header) if line)
