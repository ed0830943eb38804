"""Search: words and meaning, fused, reranked, and held against the relevance floor."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Literal

import numpy as np
from django.db import DatabaseError

from retrieval.audience import Audience
from retrieval.index import passages, sql
from retrieval.index.candidates import Candidates, gather
from retrieval.index.generations import reranker_name
from retrieval.index.inference.loading import ModelUnavailable, reranker
from retrieval.index.models import Generation
from retrieval.index.questions import read_question
from retrieval.index.ranking import RERANKED, first_scores
from retrieval.index.results import FoundBy, Ranking, SearchFailed
from retrieval.index.scope import Filters, scope_of

Stages = Literal["bm25", "dense", "rrf", "full"]
RRF_CONSTANT = 60


def search(
    audience: Audience,
    query: str,
    *,
    history: Sequence[Mapping[str, str]] = (),
    top_k: int = 8,
    filters: Filters | None = None,
    rerank: bool = True,
    stages: Stages = "full",
    role: str = Generation.Role.SERVING,
) -> Ranking:
    """The best `top_k` passages that the audience may read, whether or not they are above the floor."""
    question = read_question(query, history)
    try:
        with sql.snapshot():
            scope = scope_of(audience, filters, role)
            found = gather(scope, question, top_k) if scope and question.text else None
            if not scope or not found:
                return Ranking([], False, question.searched, scope.generation.name if scope else "")
            scores = first_scores(found) if stages == "full" else baseline(found, stages)
            order = np.argsort(-scores, kind="stable")[: max(top_k, RERANKED)]
            order = order[np.isfinite(scores[order])]
            stored = passages.read(scope, found.ids[order])
        margin = 20 * float(np.nan_to_num(found.cosines_in_context if question.leans else found.cosines).max()) - 4
        if rerank and stages == "full":
            texts = [stored[passage][1] for passage in found.ids[order[:RERANKED]]]
            logits = reranker(reranker_name(scope.generation.multilingual)).score(question.searched, texts)
            scores[order[:RERANKED]] += 0.3 * (logits - logits.min())
            margin += float(logits.max()) + 7
    except (DatabaseError, ModelUnavailable) as error:
        raise SearchFailed("The search could not be run. Try again in a moment.") from error
    ranked = sorted(zip(found.ids[order].tolist(), scores[order].tolist(), strict=True), key=lambda pair: -pair[1])
    hits = [replace(stored[id_][0], score=score, found_by=found_by(found, id_)) for id_, score in ranked[:top_k]]
    return Ranking(hits, margin > 0, question.searched, scope.generation.name, margin)


def baseline(found: Candidates, stages: Stages) -> np.ndarray:
    """One retriever alone, or the two joined by reciprocal rank."""
    if stages == "rrf":
        scores: dict[int, float] = {}
        for seeds in (found.by_words, found.by_meaning):
            for rank, passage in enumerate(seeds, 1):
                scores[passage] = scores.get(passage, 0) + 1 / (RRF_CONSTANT + rank)
    else:
        scores = found.by_words if stages == "bm25" else found.by_meaning
    return np.array([scores.get(passage, -np.inf) for passage in found.ids.tolist()])


def found_by(found: Candidates, passage: int) -> FoundBy:
    if passage in found.by_words:
        return "both" if passage in found.by_meaning else "bm25"
    return "dense" if passage in found.by_meaning else "context"
