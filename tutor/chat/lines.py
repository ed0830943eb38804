"""Sentences in reading order, and what one of them needs from those around it."""

from collections.abc import Sequence
from itertools import groupby, takewhile

import regex

from retrieval.extraction import cells_of
from retrieval.index.api import Hit
from retrieval.index.terms import words
from tutor.chat.sources import CELL_BREAK, Span, sentences_of, stretches

LONGEST_JUDGED = 400
LONGEST_LIST = 10
SHORT = 30
POINTS_BACK = regex.compile(r"(?:It|Its|This|That|These|Those|They|Their|He|She|Such|Then|So|Otherwise|However|But)\b")
ENDS_SENTENCE = regex.compile(r"[\p{Sentence_Terminal}:]\W*$")
# A rule, a page number, or a line of a table of contents.
SAYS_NOTHING = regex.compile(r"^[^\p{L}\p{N}]*$|^\d{1,3}$|(?:\. ?){6}")
ONLY_LABELS = regex.compile(r"(?:[ |•]|\b(?:[A-Za-z]|\d{1,3})\b)+")
ANNOUNCES = regex.compile(
    r"(?i)\b(?:as follows|the following|(?:two|three|four|five|several) (?:types|kinds|ways|parts))\b"
)

Place = tuple[list[Span], int]  # A stretch of sentences, and the position of one.


def lines_of(hits: Sequence[Hit], *, across_pages: bool = False) -> list[list[Span]]:
    return [[span for hit in run for span in sentences_of(hit)] for run in stretches(hits, across_pages=across_pages)]


def stems(text: str) -> set[str]:
    return set(words(text, "en"))


def subject_of(query: str) -> set[str]:
    """The question's stems, without those that any question about a course may have."""
    asked = stems(query)
    return asked - stems("course class policy work explain tell say need get") or asked


def is_fragment(span: Span) -> bool:
    """Such as "MATH 132", which means nothing without the heading "Prerequisites"."""
    return not (span.is_row or span.is_code or ENDS_SENTENCE.search(span.text))


def can_stand(line: list[Span], at: int) -> bool:
    return not (line[at].is_heading or SAYS_NOTHING.search(line[at].text)) and header_of(line, at) != line[at].text


def diagram_labels(line: list[Span]) -> list[Span]:
    """A drawing on a page is read as several lines of lone letters and numbers, which nothing introduces."""

    def is_label(at: int) -> bool:
        return bool(line[at].hit.page and ONLY_LABELS.fullmatch(f"{header_of(line, at)} {line[at].text}"))

    runs = (list(run) for found, run in groupby(range(len(line)), is_label) if found)
    return [line[at] for run in runs if len(run) > 2 and not introduction_of(line, run[0]) for at in run]


def header_of(line: list[Span], at: int) -> str:
    """Of the table that holds this row."""
    if not line[at].is_row:
        return ""
    first = list(takewhile(lambda span: span.is_row, reversed(line[: at + 1])))[-1]
    if first.start == first.hit.start and first.hit.table_header:
        return first.hit.table_header
    below = line[line.index(first) + 1 :][:1]
    is_header = below and below[0].is_row and not regex.search(r"(?<![\w^])\d|: \||[^|]{50}", first.text)
    return first.text if is_header and first.text.count(CELL_BREAK) >= below[0].text.count(CELL_BREAK) else ""


def introduction_of(line: list[Span], at: int) -> list[Span]:
    """The line that ends in a colon before this sentence, or before the list that it is in."""
    first = at
    while first and (line[first].is_item or not line[first].opens_line) and not line[first - 1].text.endswith(":"):
        first -= 1
    is_introduced = first and line[first - 1].text.endswith(":") and (first == at or line[first].is_item)
    return [line[first - 1]] if is_introduced and not line[first - 1].is_heading else []


def judged(line: list[Span], at: int) -> str:
    """The sentence with what it takes to understand it."""
    span = line[at]
    text = span.text
    if header := header_of(line, at):
        cells = zip(cells_of(header), cells_of(text), strict=False)
        text = ", ".join(f"{name}: {cell}" for name, cell in cells if cell)
    elif at and POINTS_BACK.match(text) and not line[at - 1].is_heading:
        text = f"{line[at - 1].text[-LONGEST_JUDGED // 2 :]} {text}"
    else:
        text = " ".join([*(before.text[-LONGEST_JUDGED // 4 :] for before in introduction_of(line, at)), text])
    return ": ".join([*span.hit.headings[-1:], text])[:LONGEST_JUDGED]


def with_context(line: list[Span], at: int, reach: int) -> list[Span]:
    first, last = max(0, at - reach), min(len(line) - 1, at + reach)
    if first and (POINTS_BACK.match(line[first].text) or is_scrap(line[first])):
        first -= 1
    following, text = line[last + 1 :], line[last].text
    if text.endswith(":") or (following and following[0].is_item > line[last].is_item):
        listed = takewhile(lambda span: span.is_item or span.is_row or not span.opens_line, following[1:LONGEST_LIST])
        last += len(following[:1]) + len(list(listed))
    elif following and not line[last].is_row:
        is_label = len(text) < SHORT or text.endswith("?") or bool(ANNOUNCES.search(text))
        last += is_label or bool(POINTS_BACK.match(following[0].text) and not following[0].opens_line)
    spans = dict.fromkeys([*introduction_of(line, first), *line[first : last + 1]])
    return [span for span in spans if not span.is_heading] or [line[at]]


def is_scrap(span: Span) -> bool:
    """Such as "6th Edition.", which is only a piece of its line."""
    return len(span.text) < SHORT and not span.opens_line
