"""Passages cut into the sentences that can be cited."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import groupby

import regex

from retrieval.index.api import Hit, sentences
from tutor.llm.prompts import tokens_in

CELL_BREAK = " | "
LIST_MARKER = regex.compile(r"(?:[-*•◦▪●○–]|\(?\d{1,2}[.)]|\(?[a-z][.)])\s+")
# Where the readers put one block, row or list item after another. Indented lines are code, and stay together.
# Readers join wrapped lines, so a line that starts like a sentence is an item too, though it has no bullet.
BLOCK_BREAK = regex.compile(
    rf"\n\n+(?![ \t])|\n(?={LIST_MARKER.pattern})|\n(?=[^\n]* \| )|\n(?<= \| [^\n]*\n)"
    r"|\n(?=\p{Lo}|(?:An?|\p{Lu}\p{Ll}+):?(?:\n| \p{L}))"
)
INDENTED = regex.compile(r"\n[ \t]+\S")
FRAMING_TOKENS = 5


@dataclass(frozen=True)
class Span:
    """Part of one passage. Offsets are in its document's text."""

    hit: Hit
    start: int
    end: int

    @cached_property
    def text(self) -> str:
        return self.hit.text[self.start - self.hit.start : self.end - self.hit.start]

    @property
    def is_heading(self) -> bool:
        return self.text in self.hit.headings

    @property
    def is_row(self) -> bool:
        return CELL_BREAK in self.text and "\n" not in self.text and self.opens_line

    @property
    def is_code(self) -> bool:
        return bool(INDENTED.search(self.text))

    @property
    def is_item(self) -> bool:
        return self.opens_line and bool(LIST_MARKER.match(self.text))

    @property
    def opens_line(self) -> bool:
        return self.start == self.hit.start or self.hit.text[self.start - self.hit.start - 1] == "\n"


def sentences_of(hit: Hit) -> Iterator[Span]:
    breaks = [0, *(edge for gap in BLOCK_BREAK.finditer(hit.text) for edge in gap.span()), len(hit.text)]
    for start, end in zip(breaks[::2], breaks[1::2], strict=True):
        block = Span(hit, hit.start + start, hit.start + end)
        if block.is_heading or block.is_row or block.is_code:
            yield block
        else:
            yield from (Span(hit, block.start + first, block.start + last) for first, last in sentences(block.text))


def joined(spans: Iterable[Span]) -> list[Span]:
    """Consecutive sentences as one span for each passage, whose text is all that is known to be exact."""
    runs = (list(run) for _, run in groupby(spans, lambda span: span.hit.chunk_id))
    return [Span(run[0].hit, run[0].start, run[-1].end) for run in runs]


def stretches(hits: Sequence[Hit], *, across_pages: bool = False) -> list[list[Hit]]:
    """Neighbours on one page and under one heading, joined in reading order. The best ranked comes first."""
    rank = {hit.chunk_id: position for position, hit in enumerate(hits)}
    runs: list[list[Hit]] = []
    for hit in sorted(hits, key=lambda hit: hit.chunk_id):
        last = runs[-1][-1] if runs else None
        follows = last and (last.chunk_id + 1, last.headings) == (hit.chunk_id, hit.headings)
        if last and follows and (across_pages or last.page == hit.page):
            runs[-1].append(hit)
        else:
            runs.append([hit])
    return sorted(runs, key=lambda run: min(rank[hit.chunk_id] for hit in run))


def size_of(hit: Hit) -> int:
    """In tokens, with its share of a title and of the blocks that carry its sentences."""
    return tokens_in(hit.text + hit.table_header) + FRAMING_TOKENS * (4 + hit.text.count("\n") // 2)


def within(hits: Iterable[Hit], tokens: int) -> list[Hit]:
    """The first passages that fit, and never none."""
    kept: list[Hit] = []
    for hit in hits:
        tokens -= size_of(hit)
        if tokens < 0 and kept:
            break
        kept.append(hit)
    return kept
