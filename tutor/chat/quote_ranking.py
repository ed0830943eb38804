"""How likely each sentence of the best passages is to be the one that answers.

Cheap signs pick the few sentences that the cross-encoder reads, and its logits then join those signs. The weights are
fitted by benchmarks/fit_quotes.py.
"""

import json
import math
from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path

import numpy as np
import regex

from retrieval.index.api import Hit
from retrieval.index.glossary import glossed
from retrieval.index.ranking import softmax
from tutor.chat.lines import POINTS_BACK, Place, can_stand, header_of, is_fragment, judged, stems, subject_of
from tutor.chat.sources import Span

WEIGHTS_FILE = Path(__file__).with_name("quote_weights.json")
SEARCHED = 6  # Passages whose sentences compete.
JUDGED, JUDGED_BLIND = 6, 12  # Sentences that the cross-encoder reads.
CLEAR_LEAD, ANSWERS_TOO = 1.5, 1.0  # In logits: the best row's lead over the next, and the next one's own score.
ALIKE_LETTERS = 4
CLOSE = 6.0  # In logits.
# What a kind of question looks like, and what a sentence that answers it is likely to hold.
KINDS = [
    (regex.compile(rf"(?i)\b(?:{asks})\b"), regex.compile(holds))
    for asks, holds in [
        (
            "when|what (?:time|day|date|year)s?|deadline|due",
            r"\d:\d\d|\d/\d|\b\d{4}\b|\d ?[apAP]\.?[mM]\b|(?i:[a-z]days?\b|\bweek \d|century)"
            r"|\b(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)\w*\.? \d",
        ),
        (
            "how (?:many|much|long|often)",
            r"\d|(?i:\b(?:one|two|three|four|five|six|seven|eight|nine|ten|twice|half)\b)",
        ),
        (
            "who|whom|name",
            r"\b(?:Dr|Prof|Professor|Mrs?|Ms)\b|\p{Ll}[:,]? \p{Lu}\p{Ll}+ \p{Lu}\p{Ll}|^\p{Lu}\p{Ll}+ \p{Lu}\p{Ll}+ \|",
        ),
        ("where|room|location", r"(?i:\b(?:room|hall|building|online|located)\b|http)|\b(?:in|at) \p{Lu}"),
        ("e-?mail|contact|reach", r"@|(?i:\be-?mail)"),
        ("percent(?:age)?|worth|weigh\\w*|graded|grading", r"\d ?%|(?i:\b(?:percent|points|pts)\b)"),
        (
            "teach(?:es|er|ing(?! assistant))|taught|instructor|prof(?:essor)?|lecturer",
            r"\b(?i:instructor|professor|lecturer|dr)\b",
        ),
        ("tas?|assistants?", r"\b(?:TAs?|[Aa]ssistants?)\b"),
        ("why", r"(?i)\b(?:because|since|so that|due to|in order to)\b"),
    ]
]

Signs = dict[str, np.ndarray]  # A value for each sentence.


@cache
def weights() -> dict[str, dict[str, float]]:
    return json.loads(WEIGHTS_FILE.read_text())


def kinds_wanted(query: str) -> list[regex.Pattern[str]]:
    return [holds for asks, holds in KINDS if asks.search(query)]


def kinds_in(span: Span, wanted: list[regex.Pattern[str]]) -> int:
    return sum(bool(holds.search(span.text)) for holds in wanted)


def candidates(query: str, hits: Sequence[Hit], lines: list[list[Span]]) -> list[Place]:
    """Of a table, only the rows that the question names best and, of those, that hold what it asks for."""
    query, searched = glossed(query), {hit.chunk_id for hit in hits[:SEARCHED]}
    asked = subject_of(query) - stems(" ".join(word for asks, _ in KINDS for word in asks.findall(query)))
    places = [(line, at) for line in lines for at, span in enumerate(line) if span.hit.chunk_id in searched]
    places = [place for place in places if can_stand(*place)] or places
    rows, wanted = [(line, at) for line, at in places if line[at].is_row], kinds_wanted(query)
    named = {line[at]: (len(asked & stems(line[at].text)), kinds_in(line[at], wanted)) for line, at in rows}
    most = {row.hit.chunk_id: count for row, count in sorted(named.items(), key=lambda pair: pair[1])}
    prose = (line[at] for line, at in places if not line[at].is_row)
    named_in_prose = {span.hit.chunk_id for span in prose if asked & stems(span.text)}

    def competes(line: list[Span], at: int) -> bool:
        row, passage = line[at], line[at].hit.chunk_id
        # The passage was found for a sentence beside the table, and nothing points to the table itself.
        is_bystander = passage in named_in_prose and not (any(named[row]) or asked & stems(judged(line, at)))
        return named[row] == most[passage] and not is_bystander

    return [(line, at) for line, at in places if not line[at].is_row or competes(line, at)]


def chances(signs: Signs, step: str) -> np.ndarray:
    return softmax(np.sum([weight * signs[name] for name, weight in weights()[step].items()], axis=0))


def shares_of_words(asked: set[str], said: list[set[str]]) -> np.ndarray:
    """How much of the question each holds. A word counts for less the more of them have it."""
    counts = Counter(word for words in said for word in words & asked)
    worth = {word: math.log(1 + len(said) / (1 + counts[word])) for word in asked}
    return np.array([sum(worth[word] for word in words & asked) for words in said]) / (sum(worth.values()) or 1)


def beside(values: np.ndarray, places: list[Place], step: int) -> np.ndarray:
    """For each sentence, the value of the one `step` further on in its stretch, or 0."""
    known = {(id(line), at): value for (line, at), value in zip(places, values, strict=True)}
    return np.array([known.get((id(line), at + step), 0.0) for line, at in places])


def cheap_signs(query: str, places: list[Place]) -> Signs:
    query = glossed(query)
    spans, asked = [line[at] for line, at in places], subject_of(query)
    own, in_context = [stems(span.text) for span in spans], [stems(judged(*place)) for place in places]
    beginnings = [{word[:ALIKE_LETTERS] for word in words} for words in (asked, *in_context)]
    wanted = kinds_wanted(query)
    shared = shares_of_words(asked, own)
    signs = {
        "passage": [math.log(max(span.hit.score, 0) + 0.005) for span in spans],
        "words": shared,
        "words_in_context": shares_of_words(asked, in_context),
        "alike_words": shares_of_words(beginnings[0], beginnings[1:]),
        "words_before": beside(shared, places, -1),
        "words_after": beside(shared, places, 1),
        "right_kind": [kinds_in(span, wanted) for span in spans],
        "length": [math.log(min(len(span.text), 400)) for span in spans],
        "points_back": [bool(POINTS_BACK.match(span.text)) for span in spans],
        "row": [span.is_row for span in spans],
        "fragment": [is_fragment(span) for span in spans],
    }
    return {name: np.asarray(values, float) for name, values in signs.items()}


def is_blind(signs: Signs) -> bool:
    """No sentence has a word of the question, as when that is in another language, so the cheap signs say little."""
    return not signs["words_in_context"].any()


def with_logits(
    signs: Signs, places: list[Place], relevance: Callable[[list[str]], Sequence[float]]
) -> tuple[Signs, dict[int, float]]:
    """And the logit of each sentence that was read, by its position."""
    read = np.argsort(-chances(signs, "first"), kind="stable")[: JUDGED_BLIND if is_blind(signs) else JUDGED]
    logits = np.array(relevance([judged(*places[at]) for at in read]))
    was_read, lead, belief, near_best = np.zeros((4, len(places)))
    was_read[read], lead[read], belief[read] = 1, logits - logits.mean(), 1 / (1 + np.exp(-logits / 3))
    near_best[read] = np.maximum(logits - logits.max() + CLOSE, 0) * belief.max()
    more = {"was_read": was_read, "lead": lead, "near_best": near_best, "belief_after": beside(belief, places, 1)}
    return signs | more, dict(zip(read.tolist(), logits.tolist(), strict=True))


def final_chances(signs: Signs, places: list[Place], logits: dict[int, float]) -> dict[Span, float]:
    """Where no word names a row, the one that the cross-encoder singles out gets the chance of its whole table."""
    chance, tables = chances(signs, "second"), defaultdict(list)
    for position, (line, at) in enumerate(places if is_blind(signs) else []):
        if header := header_of(line, at):
            tables[id(line), header].append(position)
    for rows in tables.values():
        read = sorted(logits.keys() & rows, key=logits.__getitem__, reverse=True)
        if len(read) > 1 and logits[read[1]] < min(logits[read[0]] - CLEAR_LEAD, ANSWERS_TOO):
            chance[rows], chance[read[0]] = 0, chance[rows].sum()
    return {line[at]: each for (line, at), each in zip(places, chance.tolist(), strict=True)}
