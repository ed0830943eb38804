"""What speaks for each candidate, at the scales of sentence, passage, neighbourhood and document."""

import numpy as np

from retrieval.index.candidates import Candidates
from retrieval.index.models import POSITION_BITS
from retrieval.index.postings import saturated
from retrieval.index.terms import shortened

Evidence = dict[str, np.ndarray]


def evidence_for(found: Candidates, cosine_scale: tuple[float, float]) -> Evidence:
    """`cosine_scale` is the factor and offset that put this model's cosines on the scale the weights expect."""
    neighbours = Neighbours(found.ids)
    words = word_evidence(found, neighbours)
    factor, offset = cosine_scale
    # Until its vector is made, a passage is taken to be as close in meaning as it is in words.
    alone, in_context = (
        np.where(np.isnan(cosines), 0.1 + 0.5 * words["coverage"], factor * cosines + offset)
        for cosines in (found.cosines, found.cosines_in_context)
    )
    meaning = 10 * ((alone + in_context) / 2 if found.question.lean == "refers" else alone)
    return words | {
        "meaning": meaning,
        "meaning_added_by_context": 10 * (in_context - alone),
        "best_meaning_nearby": np.where(neighbours.within(1), meaning, -10).max(axis=1),
        "best_meaning_in_document": np.where(neighbours.same_document, meaning, -10).max(axis=1),
        "document_size": np.log(found.document_sizes.clip(max=100)),
    }


class Neighbours:
    def __init__(self, ids: np.ndarray) -> None:
        documents = ids >> POSITION_BITS
        self.same_document = documents[:, None] == documents
        self.distances = np.abs(ids[:, None] - ids)

    def within(self, reach: int) -> np.ndarray:
        return self.distances <= reach


def word_evidence(found: Candidates, neighbours: Neighbours) -> Evidence:
    keywords, weights = found.keywords, found.keywords.weights
    whole = weights.sum() or 1.0
    stream = np.frombuffer(b"".join(found.wordings), "<i4")
    sizes = np.array([len(wording) // 4 for wording in found.wordings])
    starts = np.cumsum(sizes) - sizes
    passage_at = np.repeat(np.arange(len(sizes)), sizes)
    closes = stream == 0
    sentence_at = np.cumsum(closes) - closes

    # Each term against each place in the text: first by how the words begin, then in full.
    wanted = shortened(keywords.terms)
    near = np.flatnonzero(np.isin(stream >> 16, wanted >> 16, kind="table"))
    rows, columns = np.nonzero((wanted >> 16)[:, None] == stream[near] >> 16)
    places = near[columns]
    related = table(rows, passage_at[places], (len(wanted), len(sizes)))
    exact = stream[places] == wanted[rows]
    rows, places = rows[exact], places[exact]
    counts = table(rows, passage_at[places], related.shape)
    in_sentences = weights @ (table(rows, sentence_at[places], (len(wanted), closes.sum())) > 0)

    # A passage ends with a closing 0, so a term always has a successor.
    follows = np.zeros((len(wanted), len(wanted)), bool)
    follows[keywords.order[:-1], keywords.order[1:]] = True
    pairs, successors = np.nonzero(stream[places + 1][:, None] == wanted)
    pairs = pairs[follows[rows[pairs], successors]]
    phrases = weights @ (table(rows[pairs], passage_at[places[pairs]], related.shape) > 0)

    lengths = sizes - np.add.reduceat(closes, starts, dtype=int)
    bm25 = relative(weights @ saturated(counts, lengths / keywords.mean_length))
    adjacent, related_weight = neighbours.within(1), weights @ (related > 0)
    window = counts @ adjacent
    return {
        "bm25": bm25,
        "coverage": weights @ (counts > 0) / whole,
        "related_forms": relative(related_weight),
        "related_coverage": related_weight / whole,
        "window_related_coverage": weights @ (related @ adjacent > 0) / whole,
        "best_sentence": np.maximum.reduceat(in_sentences, sentence_at[starts]) / whole,
        "phrases": phrases / whole,
        "identifiers": (counts[keywords.is_identifier] > 0).sum(axis=0) / max(keywords.is_identifier.sum(), 1),
        "window_bm25": relative(weights @ saturated(window)),
        "window_coverage": weights @ (window > 0) / whole,
        "wide_window_bm25": relative(weights @ saturated(counts @ neighbours.within(3))),
        "best_bm25_nearby": (neighbours.within(2) * bm25).max(axis=1),
    }


def table(rows: np.ndarray, columns: np.ndarray, shape: tuple[int, ...]) -> np.ndarray:
    """How often each pair of row and column occurs."""
    return np.bincount(rows * shape[1] + columns, minlength=shape[0] * shape[1]).reshape(shape).astype(float)


def relative(scores: np.ndarray) -> np.ndarray:
    return scores / (scores.max() or 1.0)
