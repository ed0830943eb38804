"""Quote mode: the sentences of the course that answer, in its own words."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby, takewhile

import regex

from retrieval.audience import Audience
from retrieval.index.api import Hit, relevance
from retrieval.index.terms import words
from tutor.chat.drafts import Draft
from tutor.chat.links import links_in
from tutor.chat.sources import CELL_BREAK, LIST_MARKER, Span, joined, sentences_of, stretches
from tutor.chat.whole_documents import Whole

SEARCHED = 6  # Passages whose sentences compete.
JUDGED = 10  # Sentences that the cross-encoder reads.
LONGEST_JUDGED = 400
MOST_QUOTES = 3
CLOSE_TO_BEST = 2.5  # In logits, like the next three.
PER_RANK = 0.5
PER_SHARED_WORD = 1.0
DOUBTFUL = -7.0
ENOUGH_CHARACTERS = 600
MOST_LINES = 40

POINTS_BACK = regex.compile(r"(?:It|Its|This|That|These|Those|They|Their|He|She|Such|Then|So|Otherwise|However|But)\b")
MATH_OR_CODE = regex.compile(r"(\$\$.+?\$\$|\$[^\s$](?:[^$]*[^\s$])?\$(?!\d)|\\\(.+?\\\)|`[^`]+`)")
SPECIAL = regex.compile(r"[\\*`]|(?<![\w/])_|~(?=~)|&(?=#?\w+;)|^[#>+=-]|(?<=^\d+)[.)]")


@dataclass(frozen=True)
class Quotes:
    runs: list[list[Span]]  # Each is sentences that follow each other in a document.
    doubtful: bool = False


def best_sentences(audience: Audience, query: str, hits: Sequence[Hit], *, widen: bool = False) -> Quotes:
    """With `widen`, each comes with the sentences around it."""
    lines = [[span for hit in run for span in sentences_of(hit)] for run in stretches(hits)]
    rank = {hit.chunk_id: position for position, hit in enumerate(hits[:SEARCHED])}
    asked = set(words(query, "en"))

    def promise(line: list[Span], at: int) -> float:
        span = line[at]
        shared = len(asked.intersection(words(span.text, "en"))) + len(
            asked.intersection(words(judged(line, at), "en"))
        )
        return PER_SHARED_WORD * shared / 2 - PER_RANK * rank[span.hit.chunk_id]

    places = [(line, at) for line in lines for at, span in enumerate(line) if span.hit.chunk_id in rank]
    places = [place for place in places if can_stand(*place)] or places
    promising = sorted(((promise(*place), place) for place in places), key=lambda pair: -pair[0])[:JUDGED]
    logits = relevance(audience, query, [judged(*place) for _, place in promising])
    scored = [(logit + prior, place) for logit, (prior, place) in zip(logits, promising, strict=True)]
    scored.sort(key=lambda pair: -pair[0])
    chosen: dict[Span, int] = {}
    for position, (score, (line, at)) in enumerate(scored[:MOST_QUOTES]):
        if score < scored[0][0] - CLOSE_TO_BEST or (not widen and size(chosen) > ENOUGH_CHARACTERS):
            break
        if not any(span.text == line[at].text for span in chosen):
            for span in with_context(line, at, reach=2 if widen else 0):
                chosen.setdefault(span, position)
    runs = [run for line in lines for run in runs_in(line, chosen)]
    return Quotes(sorted(runs, key=lambda run: min(chosen[span] for span in run)), max(logits) < DOUBTFUL)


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
            chosen.setdefault(span, MOST_QUOTES)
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
    is_header = below and below[0].is_row and not regex.search(r"\d|: \||[^|]{50}", first.text)
    return first.text if is_header and first.text.count(CELL_BREAK) >= below[0].text.count(CELL_BREAK) else ""


def judged(line: list[Span], at: int) -> str:
    """The sentence with what it takes to understand it."""
    span = line[at]
    text = span.text
    if header := header_of(line, at):
        cells = zip(header.split(CELL_BREAK), text.split(CELL_BREAK), strict=False)
        text = ", ".join(f"{name}: {cell}" for name, cell in cells)
    elif at and POINTS_BACK.match(text) and not line[at - 1].is_heading:
        text = f"{line[at - 1].text[-LONGEST_JUDGED // 2 :]} {text}"
    return ": ".join([*span.hit.headings[-1:], text])[:LONGEST_JUDGED]


def with_context(line: list[Span], at: int, reach: int) -> list[Span]:
    first, last = max(0, at - reach), min(len(line) - 1, at + reach)
    if first and POINTS_BACK.match(line[first].text):
        first -= 1
    following = line[last + 1 :]
    if line[last].text.endswith(":") or (
        following and (following[0].is_code or following[0].is_item > line[last].is_item)
    ):
        listed = takewhile(lambda span: span.is_item or span.is_row or not span.opens_line, following[1:8])
        last += len(following[:1]) + len(list(listed))
    elif following and not line[last].is_row:
        is_label = len(line[last].text) < 30 or line[last].text.endswith("?")
        last += is_label or bool(POINTS_BACK.match(following[0].text) and not following[0].opens_line)
    return [span for span in line[first : last + 1] if not span.is_heading] or [line[at]]


def overview(whole: Whole) -> tuple[Quotes, bool]:
    """Every line about the thing to list, or else how each section opens; and whether some had to be left out."""
    lines = [[span for hit in run for span in sentences_of(hit)] for run in stretches(whole.hits)]
    if whole.listed:
        runs = [run for line in lines for run in mentions(line, whole.listed, leading=True)]
        if sum(map(len, runs)) < 3:
            runs = [run for line in lines for run in mentions(line, whole.listed, leading=False)]
    else:
        openings = ((line, next((at for at in range(len(line)) if tells(line[at])), None)) for line in lines)
        runs = [with_context(line, at, reach=0) for line, at in openings if at is not None]
    most = MOST_LINES if whole.listed else MOST_LINES // 3
    step = -(-len(runs) // most) if runs and not whole.listed else 1
    return Quotes(runs[::step][:most]), len(runs) > most


def tells(span: Span) -> bool:
    return not (span.is_heading or span.is_row or span.is_code) and len(span.text) > 30


def mentions(line: list[Span], thing: str, *, leading: bool) -> list[list[Span]]:
    """With `leading`, only lines that start like "Week 3", and the rows of a table whose first column is "Week"."""
    stem = set(words(thing, "en"))
    chosen: dict[Span, int] = {}
    for at, span in enumerate(line):
        if leading:
            label = regex.match(r"\W*(\p{L}+)\W*\d", span.text)
            where = header_of(line, at).partition(CELL_BREAK)[0] + " " + (label[1] if label and span.opens_line else "")
        else:
            where = judged(line, at)
        if stem.intersection(words(where, "en")) and (can_stand(line, at) or (leading and span.is_heading)):
            chosen |= dict.fromkeys(line[at : at + 1 + (len(span.text) < 12 and not span.is_row)], 0)
    return [list(run) for keep, run in groupby(line, chosen.__contains__) if keep]


def written(quotes: Quotes, hits: Sequence[Hit]) -> Draft:
    draft = Draft(links_in("\n".join(span.text for run in quotes.runs for span in run)))
    lines = [[span for hit in run for span in sentences_of(hit)] for run in stretches(hits)]
    headers = {span: header_of(line, at) for line in lines for at, span in enumerate(line) if span.is_row}
    open_table = None
    for run in quotes.runs:
        for layout, spans in groupby(run, lambda span: "row" if span.is_row else "code" if span.is_code else "prose"):
            part = list(spans)
            if layout == "row":
                header = headers.get(part[0], "")
                rows = [row for row in part if row.text != header]
                if header and rows:
                    write_rows(draft, header, rows, continues=header == open_table)
                    open_table = header
                    continue
            open_table = None
            draft.write("\n\n")
            if layout == "code":
                code = "\n\n".join(span.text for span in part)
                fence = "`" * max([3, *(len(ticks) + 1 for ticks in regex.findall("`+", code))])
                draft.write(f"{fence}\n{code}\n{fence}\n")
                draft.cite(joined(part))
            else:
                write_prose(draft, part)
    draft.close()
    return draft


def write_rows(draft: Draft, header: str, rows: list[Span], *, continues: bool) -> None:
    names = header.split(CELL_BREAK)
    if not continues:
        draft.write(f"\n\n| {' | '.join(map(cell, names))} |\n|{' --- |' * len(names)}")
    for row in rows:
        draft.write(f"\n| {' | '.join(map(cell, row.text.split(CELL_BREAK, len(names) - 1)))}")
        draft.cite([row])
        draft.write(" |")


def write_prose(draft: Draft, spans: list[Span]) -> None:
    for position, span in enumerate(spans):
        if span.is_item:
            marker = LIST_MARKER.match(span.text)[0].strip()
            draft.write(
                f"{'' if not position else chr(10)}> {marker if regex.fullmatch(r'[0-9]+[.)]', marker) else '-'} "
            )
            draft.write(literal(span.text.removeprefix(marker)))
        else:
            is_apart = span.opens_line and position and (span.start > span.hit.start or spans[position - 1].is_item)
            draft.write(("\n>\n> " if is_apart else " " if position else "> ") + literal(span.text))
    draft.cite(joined(spans))


def cell(text: str) -> str:
    return literal(text).replace("|", "\\|")


def literal(text: str) -> str:
    """As Markdown that shows this text, with its formulas typeset."""
    parts = MATH_OR_CODE.split(" ".join(text.split()))
    return "".join(part if at % 2 else SPECIAL.sub(r"\\\g<0>", part) for at, part in enumerate(parts))
