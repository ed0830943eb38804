"""From evidence to an order. benchmarks/fit_weights.py makes the weights, and docs/search.md explains the steps."""

import json
from collections.abc import Mapping
from functools import cache
from pathlib import Path

import numpy as np
import regex

from retrieval.index.candidates import Candidates
from retrieval.index.chunking import size_of
from retrieval.index.evidence import Evidence
from retrieval.index.models import POSITION_BITS

WEIGHTS_FILE = Path(__file__).with_name("weights.json")
# The reranker takes most of a search's time, so it reads only passages that have a fair chance, up to a budget.
LEAST_CHANCE = 0.015
RERANKED_SIZE = 12_000
# A long question is read again with every passage, and has already given the first stage much to go by.
QUESTION_COST = 18
MOST_RERANKED = 10
# When reranking is shed. With fewer, the floor would refuse more questions than it usually does.
MOST_READ_FOR_THE_FLOOR = 4
# The reranker hardly ever overrules a first stage that gives one passage this chance.
SURE = 0.8
# From this size, about 20 words, a question costs the reranker most, and its order is no better than the first stage's.
LONG_QUESTION = 120
PIECE = regex.compile(r"[\p{Latin}\p{Cyrillic}\p{Greek}]{1,8}|\S")  # About a token.
PIECES_AT_EACH_END = 32
# Labelled questions seldom name an identifier, so this weight is set and not fitted.
IDENTIFIER_WEIGHT = 2.0
UNREAD = -1.5  # Stands for the logit of a passage that the reranker has not read.


@cache
def weights() -> dict[str, dict[str, float]]:
    return json.loads(WEIGHTS_FILE.read_text())


def weighed(evidence: Mapping[str, np.ndarray | float], step: str) -> np.ndarray:
    return np.sum([weight * evidence[name] for name, weight in weights()[step].items()], axis=0)


def chances(evidence: Evidence, step: str) -> np.ndarray:
    """For each candidate, the chance that it is the one that answers."""
    return softmax(weighed(evidence, step) + IDENTIFIER_WEIGHT * evidence["identifiers"])


def softmax(scores: np.ndarray) -> np.ndarray:
    """SciPy's would add a tenth of a second to the start of every process."""
    return np.exp(scores - np.logaddexp.reduce(scores))


def is_settled(first: np.ndarray, question: str) -> bool:
    return bool(first.max() >= SURE) or size_of(question) >= LONG_QUESTION


def abridged(question: str) -> str:
    """Its start and its end. The reranker reads it again with every passage, and takes a long one for a match."""
    pieces = list(PIECE.finditer(question))
    if len(pieces) <= 2 * PIECES_AT_EACH_END:
        return question
    return f"{question[: pieces[PIECES_AT_EACH_END].start()]} {question[pieces[-PIECES_AT_EACH_END].start() :]}"


def worth_reranking(ordered_chances: np.ndarray, query: str, texts: list[str]) -> int:
    """How many of the best candidates. Two cores read them in pairs, so an odd one would take as long as two."""
    sizes = np.cumsum([QUESTION_COST * size_of(query) + size_of(text) for text in texts])
    likely = ordered_chances >= LEAST_CHANCE
    affordable = int((likely & (sizes <= RERANKED_SIZE)).sum())
    return max(affordable - affordable % 2, int(likely[:2].sum()), 1)


def second_evidence(ids: np.ndarray, reranked: np.ndarray, logits: np.ndarray) -> Evidence:
    """`reranked` holds the places of the candidates that have `logits`."""
    added = {name: np.zeros(len(ids)) for name in ("reranked", "logit_above_mean", "positive_logit")}
    added["reranked"][reranked] = 1
    added["logit_above_mean"][reranked] = (logits - logits.mean()) / 3
    added["positive_logit"][reranked] = logits.clip(min=0) / 3
    beside = np.abs(ids[:, None] - ids[reranked]) <= 1
    added["best_logit_nearby"] = np.where(beside, added["logit_above_mean"][reranked], UNREAD).max(axis=1)
    return added


def document_chances(ids: np.ndarray, first: np.ndarray) -> np.ndarray:
    """For each candidate, the logarithm of the chance that its document answers."""
    documents = np.unique(ids >> POSITION_BITS, return_inverse=True)[1]
    return np.log(np.bincount(documents, first) + 0.01)[documents]


def closeness(found: Candidates) -> tuple[Evidence, np.ndarray]:
    """From each candidate, as a row, to each other one; and which pairs are two passages of one document."""
    steps = found.ids - found.ids[:, None]
    documents = found.ids >> POSITION_BITS
    related = (documents == documents[:, None]) & (steps != 0)
    evidence = {
        "base": related * 1.0,
        "distance": np.log(np.abs(steps).clip(min=1)),
        "follows": steps > 0,
        "same_paragraph": found.paragraphs == found.paragraphs[:, None],
        "same_section": found.sections == found.sections[:, None],
    }
    return evidence, related


def with_context(found: Candidates, chance: np.ndarray) -> np.ndarray:
    """An answer often runs on over several passages, so each lends some of its chance to those around it."""
    evidence, related = closeness(found)
    return chance + chance @ (np.exp(weighed(evidence, "context")) * related)
