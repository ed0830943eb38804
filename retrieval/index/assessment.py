"""All that speaks for each candidate and for the floor, with the reranker's opinion wherever that can matter."""

from dataclasses import dataclass, replace

import numpy as np

from retrieval.index import passages, ranking
from retrieval.index.candidates import Candidates
from retrieval.index.evidence import Evidence, evidence_for
from retrieval.index.floor import allowance, floor_evidence, margin_of
from retrieval.index.generations import reranker_name
from retrieval.index.inference.loading import reranker
from retrieval.index.scales import scale_between_questions, scale_of
from retrieval.index.scope import Scope
from tenants.metrics import STAGE_SECONDS


@dataclass(frozen=True)
class Assessment:
    evidence: Evidence
    chances: np.ndarray
    floor: dict[str, float]
    allowance: float
    margin: float  # Above 0 is above the floor.


def assess(scope: Scope, found: Candidates, most_reranked: int, enough: float = np.inf) -> Assessment:
    """The reranker is spared if the best passage is settled, and gives a margin of `enough` at the lowest logit."""
    embedder, multilingual = scope.generation.embedder, scope.generation.multilingual
    evidence = evidence_for(found, scale_of("embedder", embedder, multilingual=multilingual))
    first = ranking.chances(evidence, "first")
    order = np.argsort(-first, kind="stable")[:most_reranked]
    allowed = allowance(found, scale_between_questions(embedder, multilingual=multilingual))
    # With no words to go by, the first stage is not trusted to spare the reranker.
    is_trusted = not (found.crosses_languages and multilingual)

    def given(logits: np.ndarray) -> Assessment:
        whole = evidence | ranking.second_evidence(found.ids, first, order[: len(logits)], logits)
        floor = floor_evidence(found, whole, logits)
        margin = margin_of(floor, multilingual=multilingual) + allowed
        return Assessment(whole, ranking.chances(whole, "second"), floor, allowed, margin)

    if is_trusted and (most_reranked == 1 or first.max() >= ranking.SURE):
        at_worst = given(np.array([ranking.LOWEST_LOGIT]))
        if at_worst.margin > enough:
            return replace(at_worst, chances=first)

    texts, query = passages.model_texts(scope, found.ids[order].tolist()), found.question.searched
    count = ranking.worth_reranking(first[order], query, texts) if is_trusted else len(order)
    name = reranker_name(multilingual)
    factor, offset = scale_of("reranker", name, multilingual=multilingual)
    with STAGE_SECONDS.time("rerank"):
        return given(factor * reranker(name).score(query, texts[:count]) + offset)
