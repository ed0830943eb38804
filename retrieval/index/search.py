"""Search: words and meaning, fused, reranked, and held against the relevance floor."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Literal

from django.conf import settings
from django.db import DatabaseError
from django.utils.translation import gettext as _

from retrieval.audience import Audience
from retrieval.index import passages, ranking, sql
from retrieval.index.assessment import assess
from retrieval.index.bridging import BridgeClosed, open_bridge
from retrieval.index.candidates import Candidates, gather
from retrieval.index.inference.loading import ModelUnavailable
from retrieval.index.models import Generation
from retrieval.index.parts import asking_part, joined, parts_of
from retrieval.index.questions import Question, read_question
from retrieval.index.results import FoundBy, Ranking, SearchFailed
from retrieval.index.scope import Filters, Scope, scope_of
from retrieval.index.spelling import respelled
from tenants.metrics import STAGE_SECONDS

Stages = Literal["bm25", "dense", "rrf", "full"]
RRF_CONSTANT = 60
# A question this far above the floor was understood, whatever its language.
UNDERSTOOD = 4.0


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
    patient: bool = False,
) -> Ranking:
    """The best `top_k` passages that the audience may read, whether or not they are above the floor.

    Without `rerank` the cross-encoder reads a few passages, and only if the floor is in doubt. `patient` is for jobs
    and commands, which can wait for a model to be downloaded.
    """
    rank = partial(ranked, top_k=top_k, rerank=rerank and stages == "full", stages=stages)
    rankings = [
        search_for(audience, part, filters, rank, top_k=top_k, role=role, patient=patient)
        for part in parts_of(read_question(query, history))
    ]
    return joined(rankings, top_k) if len(rankings) > 1 else rankings[0]


def search_for(
    audience: Audience,
    question: Question,
    filters: Filters | None,
    rank: Callable[[Scope, Candidates, float], Ranking],
    *,
    top_k: int,
    role: str,
    patient: bool,
) -> Ranking:
    def search_in(role: str) -> tuple[Ranking, bool]:
        with sql.snapshot():
            with STAGE_SECONDS.time("retrieve"):
                scope = scope_of(audience, filters, role)
                found = gather(scope, question, top_k) if scope and question.text else None
                if scope and found and (meant := respelled(scope, question, found.keywords)).mended:
                    found = gather(scope, meant, top_k)
            if not scope or not found:
                return Ranking([], False, question.standalone, scope.generation.name if scope else ""), False
            enough = 0 if question.language == "en" else UNDERSTOOD
            best = rank(scope, found, enough)
            if not best.relevant and (part := asking_part(found.question)) and (found := gather(scope, part, top_k)):
                best = again if (again := rank(scope, found, enough)).relevant else best
            return best, not scope.generation.multilingual

    def across_languages(in_english: Ranking) -> Ranking:
        try:
            open_bridge(audience.collection_id, patient=patient)
        except BridgeClosed:
            if in_english.relevant:
                return in_english
            raise  # The English models' refusal says nothing about the course.
        bridged, _ = search_in(Generation.Role.BRIDGE)
        # A reindex that has just ended takes the bridge away.
        return bridged if bridged.hits else search_in(role)[0]

    try:
        result, english_only = search_in(role)
        if (
            english_only
            and settings.SEARCH_BRIDGE
            and result.margin < UNDERSTOOD
            and role == Generation.Role.SERVING
            and question.language != "en"
        ):
            result = across_languages(result)
    except (DatabaseError, ModelUnavailable) as error:
        raise SearchFailed(_("The search could not be run. Try again in a moment.")) from error
    return result


def ranked(scope: Scope, found: Candidates, enough: float, *, top_k: int, rerank: bool, stages: Stages) -> Ranking:
    assessment = assess(scope, found, rerank=rerank, enough=enough)
    if stages == "full":
        chances = ranking.with_context(found, assessment.chances)
        scores = dict(zip(found.ids.tolist(), (chances / chances.sum()).tolist(), strict=True))
    else:
        scores = baseline(found, stages)
    best = sorted(scores, key=lambda passage: -scores[passage])[:top_k]
    stored = passages.read(scope, best)
    hits = [replace(stored[id_], score=scores[id_], found_by=found_by(found, id_)) for id_ in best if id_ in stored]
    margin, question = assessment.margin, found.question
    return Ranking(hits, bool(hits) and margin > 0, question.standalone, scope.generation.name, margin, question.mended)


def baseline(found: Candidates, stages: Stages) -> dict[int, float]:
    """One retriever alone, or the two joined by reciprocal rank."""
    if stages != "rrf":
        return found.by_words if stages == "bm25" else found.by_meaning
    scores: dict[int, float] = {}
    for seeds in (found.by_words, found.by_meaning):
        for place, passage in enumerate(seeds, 1):
            scores[passage] = scores.get(passage, 0) + 1 / (RRF_CONSTANT + place)
    return scores


def found_by(found: Candidates, passage: int) -> FoundBy:
    if passage in found.by_words:
        return "both" if passage in found.by_meaning else "bm25"
    return "dense" if passage in found.by_meaning else "context"
