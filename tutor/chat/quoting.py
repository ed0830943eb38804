"""Quote mode: the sentences of the course that answer, in its own words."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import groupby, islice

import regex

from retrieval.audience import Audience
from retrieval.index.api import Hit, relevance
from tutor.chat.lines import (
    Place,
    can_stand,
    diagram_labels,
    header_of,
    is_fragment,
    judged,
    lines_of,
    stems,
    subject_of,
    with_context,
)
from tutor.chat.quote_ranking import candidates, cheap_signs, final_chances, with_logits
from tutor.chat.sources import CELL_BREAK, Span, sentences_of
from tutor.chat.whole_documents import Whole

DOUBTFUL = -5.0  # As a logit.
# A further sentence is quoted if its chance repays the reading. The costs are in characters, on top of its own.
CHANCE_PER_CHARACTER = 0.00025
SENTENCE_COST, JUMP_COST = 60, 100
POSSIBLE = 0.01  # The chance that will do for the only sentence with the kind of fact asked for.
MOST_QUOTES = 3
OUTSHONE = 0.15  # A quote with less than this share of the first one's chance is left out.
ENOUGH_CHARACTERS = 500
SECTION_CHARACTERS = 170
FEW_ROWS, MOST_ROWS = 3, 10
MOST_LINES = 40

ASKS_FOR_CODE = regex.compile(r"(?i)\b(?:(?:pseudo)?code (?:for|of)|implement\w*|in python)\b")


@dataclass(frozen=True)
class Quotes:
    runs: list[list[Span]]  # Each is sentences that follow each other in a document.
    lines: list[list[Span]]  # The stretches that they were taken from.
    doubtful: bool = False


def best_sentences(audience: Audience, query: str, hits: Sequence[Hit], *, widen: bool = False) -> Quotes:
    """With `widen`, each comes with the sentences around it."""
    lines = lines_of(hits, across_pages=True)
    places = candidates(query, hits, lines)
    signs, logits = with_logits(cheap_signs(query, places), places, partial(relevance, audience, query))
    chance = final_chances(signs, places, logits)
    # One sign is too common to go by. "Who teaches" gives two: a name, and a teacher's title.
    of_right_kind = {span for span, kinds in zip(chance, signs["right_kind"], strict=True) if kinds > 1}
    likely = worth_quoting(places, chance)
    if of_right_kind.isdisjoint(line[at] for line, at in likely):
        fitting = [(line, at) for line, at in places if line[at] in of_right_kind and chance[line[at]] >= POSSIBLE]
        likely[1:1] = sorted(fitting, key=lambda place: -chance[place[0][place[1]]])[:1]
    leading = section_named(subject_of(query), lines[:2])
    if ASKS_FOR_CODE.search(query):
        code = ([span] for line in lines for span in line if span.is_code and span.hit.version_id == hits[0].version_id)
        leading = [*islice(code, 1), *leading]
    picks = [*leading, *(with_context(*place, reach=2 * widen) for place in likely)]
    chosen: set[Span] = set()
    for position, spans in enumerate(picks):
        if position > 1 and not widen and size(chosen) > ENOUGH_CHARACTERS:
            break
        said = {span.text for span in chosen}
        chosen.update(span for span in spans if span.text not in said)
    labels = {span for line in lines if chosen.intersection(line) for span in diagram_labels(line)}
    if max(chance, key=chance.__getitem__) not in labels:
        chosen = chosen - labels or chosen
    for line in lines:
        if len(line) > 1 and line[0].is_heading and line[1] in chosen and is_fragment(line[1]):
            chosen.add(line[0])

    def merit(group: list[list[Span]]) -> tuple[bool, bool, float]:
        """A quote that holds the name, date or amount asked for goes before one that does not."""
        run = [span for part in group for span in part]
        is_leading = any(span in run for spans in leading for span in spans)
        return is_leading, not of_right_kind.isdisjoint(run), sum(chance.get(span, 0) for span in run)

    groups = (group for line in lines for group in with_lead_ins(runs_in(line, chosen)))
    ranked = sorted(groups, key=merit, reverse=True)[:MOST_QUOTES]
    _, first_fits, first_chance = merit(ranked[0])
    least = (False, first_fits, 0 if first_fits else OUTSHONE * first_chance)
    runs = [run for group in ranked if merit(group) >= least for run in group]
    return Quotes(runs, lines, max(logits.values()) < DOUBTFUL)


def together(answers: list[Quotes]) -> Quotes:
    """The quotes for several questions, in their order, with no sentence twice."""
    runs: list[list[Span]] = []
    said: set[tuple[int, int]] = set()
    for run in (run for quotes in answers for run in quotes.runs):
        stretches = groupby(run, lambda span: (span.hit.chunk_id, span.start) in said)
        runs += [list(spans) for is_said, spans in stretches if not is_said]
        said.update((span.hit.chunk_id, span.start) for span in run)
    lines = [line for quotes in answers for line in quotes.lines]
    return Quotes(runs, lines, any(quotes.doubtful for quotes in answers))


def worth_quoting(places: list[Place], chance: dict[Span, float]) -> list[Place]:
    """The likeliest sentence, then those that offer most for their length."""
    best_line, best = max(((line, line[at]) for line, at in places), key=lambda pair: chance[pair[1]])
    # The rows of a table are much alike, so another table would come whole or not at all.
    other_rows = Counter(span.hit for span in chance if span.is_row and chance[span] and span.hit != best.hit)

    def worth(place: Place) -> float:
        line, span = place[0], place[0][place[1]]
        if span.is_row and other_rows[span.hit] > FEW_ROWS:
            return 0
        cost = len(span.text) + SENTENCE_COST + JUMP_COST * (line is not best_line)
        return 1 if span is best else chance[span] / cost

    return sorted((place for place in places if worth(place) >= CHANCE_PER_CHARACTER), key=worth, reverse=True)


def section_named(asked: set[str], lines: list[list[Span]]) -> list[list[Span]]:
    """How a section opens, if the question is little more than its heading, as "When are office hours?" is."""
    for line in lines:
        hit = line[0].hit
        heading, above = stems(" ".join(hit.headings[-1:])), stems(" ".join([hit.title, *hit.headings]))
        if line[0].is_heading and asked & (heading - stems(hit.title)) and asked <= above:
            opening: list[Span] = []
            for at, span in enumerate(line):
                if size(opening) > SECTION_CHARACTERS and not (span.is_row or span.is_item):
                    break
                opening += [span] if can_stand(line, at) else []
            return [opening[:MOST_ROWS]]
    return []


def size(spans: Iterable[Span]) -> int:
    return sum(len(span.text) for span in spans)


def runs_in(line: list[Span], chosen: set[Span]) -> list[list[Span]]:
    """A gap of one short sentence is quoted too, since two quotes would be harder to read."""
    gaps = {
        span
        for before, span, after in zip(line, line[1:], line[2:], strict=False)
        if before in chosen and after in chosen and len(span.text) < SENTENCE_COST + JUMP_COST and not span.is_row
    }
    return [list(run) for keep, run in groupby(line, (chosen | gaps).__contains__) if keep]


def with_lead_ins(runs: list[list[Span]]) -> list[list[list[Span]]]:
    """A line such as "Not allowed:" goes before the item from further down its list, and stands or falls with it."""
    groups: list[list[list[Span]]] = []
    for run in runs:
        groups.append([*groups.pop(), run] if groups and groups[-1][-1][-1].text.endswith(":") else [run])
    return groups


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
