"""All that speaks for each candidate and for the floor, with the reranker's opinion wherever that can matter."""

from dataclasses import dataclass

import numpy as np

from retrieval.index import passages, ranking
from retrieval.index.candidates import Candidates
from retrieval.index.evidence import Evidence, evidence_for
from retrieval.index.floor import allowance, believed, floor_evidence, margin_of
from retrieval.index.generations import reranker_name
from retrieval.index.inference.loading import reranker
from retrieval.index.scales import scale_between_questions, scale_of
from retrieval.index.scope import Scope
from tenants.metrics import STAGE_SECONDS


@dataclass(frozen=True)
class Assessment:
    evidence: Evidence
    chances: np.ndarray
    unread_floor: dict[str, float]
    floor: dict[str, float]  # Empty if the reranker was spared.
    allowance: float
    margin: float  # Above 0 is above the floor.


def assess(scope: Scope, found: Candidates, *, rerank: bool, enough: float = np.inf) -> Assessment:
    """The reranker is spared if the order is settled or has to do, and the unread floor is passed by `enough`."""
    embedder, multilingual = scope.generation.embedder, scope.generation.multilingual
    evidence = evidence_for(found, scale_of("embedder", embedder, multilingual=multilingual))
    first = ranking.chances(evidence, "first")
    evidence["document_chance"] = ranking.document_chances(found.ids, first)
    order = np.argsort(-first, kind="stable")[: ranking.MOST_RERANKED if rerank else ranking.MOST_READ_FOR_THE_FLOOR]
    allowed = allowance(found, scale_between_questions(embedder, multilingual=multilingual))
    # With no words to go by, the first stage is not trusted with the order.
    is_trusted = not (found.crosses_languages and multilingual)

    unread_floor = floor_evidence(found, evidence, order[0])
    if not rerank or (is_trusted and ranking.is_settled(first, found.question.text)):
        margin = margin_of(unread_floor, "unread_floor", multilingual=multilingual) + allowed
        if margin > enough:
            return Assessment(evidence, first, unread_floor, {}, allowed, margin)

    texts, query = passages.model_texts(scope, found.ids[order].tolist()), ranking.abridged(found.question.searched)
    count = ranking.worth_reranking(first[order], query, texts) if is_trusted else len(order)
    name = reranker_name(multilingual)
    factor, offset = scale_of("reranker", name, multilingual=multilingual)
    logits = np.empty(0)
    # When reranking is shed, the best passage alone mostly lifts a question over the floor.
    for read in sorted({count if rerank else 1, count}):
        with STAGE_SECONDS.time("rerank"):
            logits = np.append(logits, factor * reranker(name).score(query, texts[len(logits) : read]) + offset)
        floor = floor_evidence(found, evidence, order[logits.argmax()])
        floor["logit"] = believed(logits.max(), found, evidence) / 3
        margin = margin_of(floor, "floor", multilingual=multilingual) + allowed
        if margin > enough:
            break
    evidence |= ranking.second_evidence(found.ids, order[: len(logits)], logits)
    return Assessment(evidence, ranking.chances(evidence, "second"), unread_floor, floor, allowed, margin)
