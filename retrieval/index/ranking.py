"""From candidates to an order: evidence at the scales of passage, neighbourhood and document, then the reranker."""

import numpy as np

from retrieval.index.candidates import Candidates
from retrieval.index.models import POSITION_BITS
from retrieval.index.postings import saturated

RERANKED = 4


def first_scores(found: Candidates) -> np.ndarray:
    def beside(values: np.ndarray, step: int) -> np.ndarray:
        places = np.searchsorted(found.ids, found.ids + step).clip(max=len(found.ids) - 1)
        return np.where(found.ids[places] == found.ids + step, values[..., places], 0)

    idf = found.idf * found.term_weights
    meaning = np.nan_to_num((found.cosines + found.cosines_in_context) / 2, nan=0.3)
    words = relative(found.term_weights @ found.bm25_parts)
    window = relative(idf @ saturated(found.counts + beside(found.counts, -1) + beside(found.counts, 1)))
    documents = found.ids >> POSITION_BITS
    best_of_document = np.where(documents[:, None] == documents, meaning, -1).max(axis=1)
    return 6 * meaning + 1.8 * words + 2 * window + 7 * best_of_document + 0.5 * relative(found.document_bm25)


def relative(scores: np.ndarray) -> np.ndarray:
    return scores / max(scores.max(), 1e-9)
