"""Quote mode: the sentences of the course that answer, in its own words."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby, islice, takewhile

import regex

from retrieval.audience import Audience
from retrieval.extraction import cells_of
from retrieval.index.api import Hit, relevance
from retrieval.index.terms import words
from tutor.chat.sources import CELL_BREAK, Span, sentences_of, stretches
from tutor.chat.whole_documents import Whole

SEARCHED = 6  # Passages whose sentences compete.
JUDGED = 6  # Sentences that the cross-encoder reads.
LONGEST_JUDGED = 400
# In logits, as far as DOUBTFUL.
CLOSE = 3.0
PER_RANK = 0.2
PER_SHARED_WORD = 1.0
SURE, DOUBTFUL = 5.0, -5.0
LIKELY = 0.15  # The share of search's belief that a passage holds the answer.
MOST_PASSAGES = 3
ENOUGH_CHARACTERS = 650
SECTION_CHARACTERS = 170
MOST_ROWS = 10
MOST_LINES = 40

ASKS_FOR_CODE = regex.compile(r"(?i)\b(?:(?:pseudo)?code (?:for|of)|implement\w*|in python)\b")
GENERAL_WORDS = set(words("course class policy work explain tell say", "en"))
POINTS_BACK = regex.compile(r"(?:It|Its|This|That|These|Those|They|Their|He|She|Such|Then|So|Otherwise|However|But)\b")
ENDS_SENTENCE = regex.compile(r"[\p{Sentence_Terminal}:]\W*$")
ANNOUNCES = regex.compile(
    r"(?i)\b(?:as follows|the following|(?:two|three|four|five|several) (?:types|kinds|ways|parts))\b"
)

Place = tuple[list[Span], int]  # A stretch of sentences, and the position of one.


@dataclass(frozen=True)
class Quotes:
    runs: list[list[Span]]  # Each is sentences that follow each other in a document.
    lines: list[list[Span]]  # The stretches that they were taken from.
    doubtful: bool = False


def lines_of(hits: Sequence[Hit], *, across_pages: bool = False) -> list[list[Span]]:
    return [[span for hit in run for span in sentences_of(hit)] for run in stretches(hits, across_pages=across_pages)]


def best_sentences(audience: Audience, query: str, hits: Sequence[Hit], *, widen: bool = False) -> Quotes:
    """With `widen`, each comes with the sentences around it."""
    lines, asked = lines_of(hits, across_pages=True), stems(query)
    scored, best_logit = contenders(audience, query, hits, lines)
    close = [with_context(*place, reach=2 * widen) for score, place in scored if score >= scored[0][0] - CLOSE]
    if best_logit >= SURE:
        backups = [with_context(*place, reach=0) for _, place in scored if place[0][place[1]].hit is hits[0]][:1]
    else:
        # No one sentence plainly answers, and then the passages that search finds likely are the better guess.
        likely = [hits[0], *(hit for hit in hits[1:MOST_PASSAGES] if hit.score >= LIKELY)]
        backups = [gist_of(hit, lines, asked - GENERAL_WORDS) for hit in likely]
    picks = [*section_named(asked, lines[:2]), *close[:1], *backups, *close[1:]]
    if ASKS_FOR_CODE.search(query):
        code = ([span] for line in lines for span in line if span.is_code and span.hit.version_id == hits[0].version_id)
        picks = [*islice(code, 1), *picks]
    chosen: dict[Span, int] = {}
    for position, spans in enumerate(picks):
        if position > 1 and not widen and size(chosen) > ENOUGH_CHARACTERS:
            break
        said = {span.text for span in chosen}
        chosen |= {span: position for span in spans if span.text not in said}
    for line in lines:
        if len(line) > 1 and line[0].is_heading and line[1] in chosen and is_fragment(line[1]):
            chosen[line[0]] = chosen[line[1]]
    runs = [run for line in lines for run in runs_in(line, chosen)]
    return Quotes(sorted(runs, key=lambda run: min(chosen[span] for span in run)), lines, best_logit < DOUBTFUL)


def is_fragment(span: Span) -> bool:
    """Such as "MATH 132", which means nothing without the heading "Prerequisites"."""
    return not (span.is_row or span.is_code or ENDS_SENTENCE.search(span.text))


def gist_of(hit: Hit, lines: list[list[Span]], asked: set[str]) -> list[Span]:
    """The passage without its code and, if the question names some rows of a table, without the others."""
    places = ((line, at) for line in lines for at, span in enumerate(line) if span.hit is hit and not span.is_code)
    spans = [line[at] for line, at in places if can_stand(line, at)]
    named = [span for span in spans if span.is_row and asked & stems(span.text)]
    return [span for span in spans if not (named and span.is_row) or span in named]


def stems(text: str) -> set[str]:
    return set(words(text, "en"))


def contenders(
    audience: Audience, query: str, hits: Sequence[Hit], lines: list[list[Span]]
) -> tuple[list[tuple[float, Place]], float]:
    """Sentences by score, and the best logit. Rank and shared words pick the few that the cross-encoder reads."""
    rank = {hit.chunk_id: position for position, hit in enumerate(hits[:SEARCHED])}
    places = [(line, at) for line in lines for at, span in enumerate(line) if span.hit.chunk_id in rank]
    asked, priors = stems(query), []
    for line, at in [place for place in places if can_stand(*place)] or places:
        shared = len(asked & stems(line[at].text)) + len(asked & stems(judged(line, at)))
        priors.append((PER_SHARED_WORD * shared / 2 - PER_RANK * rank[line[at].hit.chunk_id], (line, at)))
    priors = sorted(priors, key=lambda pair: -pair[0])[:JUDGED]
    logits = relevance(audience, query, [judged(*place) for _, place in priors])
    scored = [(logit + prior, place) for logit, (prior, place) in zip(logits, priors, strict=True)]
    return sorted(scored, key=lambda pair: -pair[0]), max(logits)


def section_named(asked: set[str], lines: list[list[Span]]) -> list[list[Span]]:
    """How a section opens, if the question is little more than its heading, as "When are office hours?" is."""
    for line in lines:
        hit = line[0].hit
        heading, above = stems(" ".join(hit.headings[-1:])), stems(" ".join([hit.title, *hit.headings]))
        if line[0].is_heading and asked & (heading - stems(hit.title)) and asked - GENERAL_WORDS <= above:
            opening: dict[Span, int] = {}
            for at, span in enumerate(line):
                if size(opening) > SECTION_CHARACTERS and not (span.is_row or span.is_item):
                    break
                opening |= {span: 0} if can_stand(line, at) else {}
            return [list(opening)[:MOST_ROWS]]
    return []


def size(spans: dict[Span, int]) -> int:
    return sum(len(span.text) for span in spans)


def runs_in(line: list[Span], chosen: dict[Span, int]) -> list[list[Span]]:
    """A gap of one sentence is quoted too, since two quotes would be harder to read."""
    kept = [
        span in chosen or (0 < at < len(line) - 1 and line[at - 1] in chosen and line[at + 1] in chosen)
        for at, span in enumerate(line)
    ]
    for span, keep in zip(line, kept, strict=True):
        if keep:
            chosen.setdefault(span, len(chosen))
    return [list(run) for keep, run in groupby(line, chosen.__contains__) if keep]


def can_stand(line: list[Span], at: int) -> bool:
    return not line[at].is_heading and header_of(line, at) != line[at].text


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


def judged(line: list[Span], at: int) -> str:
    """The sentence with what it takes to understand it."""
    span = line[at]
    text = span.text
    if header := header_of(line, at):
        cells = zip(cells_of(header), cells_of(text), strict=False)
        text = ", ".join(f"{name}: {cell}" for name, cell in cells if cell)
    elif at and POINTS_BACK.match(text) and not line[at - 1].is_heading:
        text = f"{line[at - 1].text[-LONGEST_JUDGED // 2 :]} {text}"
    return ": ".join([*span.hit.headings[-1:], text])[:LONGEST_JUDGED]


def with_context(line: list[Span], at: int, reach: int) -> list[Span]:
    first, last = max(0, at - reach), min(len(line) - 1, at + reach)
    if first and POINTS_BACK.match(line[first].text):
        first -= 1
    following = line[last + 1 :]
    if line[last].text.endswith(":") or (following and following[0].is_item > line[last].is_item):
        listed = takewhile(lambda span: span.is_item or span.is_row or not span.opens_line, following[1:8])
        last += len(following[:1]) + len(list(listed))
    elif following and not line[last].is_row:
        is_label = len(line[last].text) < 30 or line[last].text.endswith("?") or bool(ANNOUNCES.search(line[last].text))
        last += is_label or bool(POINTS_BACK.match(following[0].text) and not following[0].opens_line)
    return [span for span in line[first : last + 1] if not span.is_heading] or [line[at]]


def overview(whole: Whole) -> tuple[Quotes, bool]:
    """Every line about the thing to list, or else how each section opens; and whether some had to be left out."""
    lines = lines_of(whole.hits)
    if whole.listed:
        runs = [run for line in lines for run in mentions(line, whole.listed, leading=True)]
        if sum(map(len, runs)) < 3:
            runs = [run for line in lines for run in mentions(line, whole.listed, leading=False)]
    else:
        # Without headings or pages, each passage has to stand for a section.
        parts = lines if len(lines) > 2 else [list(sentences_of(hit)) for hit in whole.hits]
        openings = ((line, next((at for at in range(len(line)) if tells(line[at])), None)) for line in parts)
        runs = [with_context(line, at, reach=0) for line, at in openings if at is not None]
    most = MOST_LINES if whole.listed else MOST_LINES // 3
    step = -(-len(runs) // most) if runs and not whole.listed else 1
    return Quotes(runs[::step][:most], lines), len(runs) > most


def tells(span: Span) -> bool:
    return not (span.is_heading or span.is_row or span.is_code) and len(span.text) > 30


def mentions(line: list[Span], thing: str, *, leading: bool) -> list[list[Span]]:
    """With `leading`, only lines that start like "Week 3", and the rows of a table whose first column is "Week"."""
    stem = stems(thing)
    chosen: dict[Span, int] = {}
    for at, span in enumerate(line):
        if leading:
            label = regex.match(r"\W*(\p{L}+)\W*\d", span.text)
            where = header_of(line, at).partition(CELL_BREAK)[0] + " " + (label[1] if label and span.opens_line else "")
        else:
            where = judged(line, at)
        if stem & stems(where) and (can_stand(line, at) or (leading and span.is_heading)):
            chosen |= dict.fromkeys(line[at : at + 1 + (len(span.text) < 12 and not span.is_row)], 0)
    return [list(run) for keep, run in groupby(line, chosen.__contains__) if keep]
