"""Which generation serves a collection, and which models its material calls for."""

from uuid import UUID

from django.conf import settings
from django.db.models import Q, Sum

from retrieval.index.chunking import CHUNKER_VERSION
from retrieval.index.models import Generation
from tenants.locks import wait_for_turn

# Shares of passages not in English. They lie apart, so that a course near one does not switch with every upload.
BECOMES_MULTILINGUAL, BECOMES_ENGLISH = 0.1, 0.02


def embedder_name(multilingual: bool) -> str:
    return settings.SEARCH_MULTILINGUAL_EMBEDDER if multilingual else settings.SEARCH_EMBEDDER


def reranker_name(multilingual: bool) -> str:
    return settings.SEARCH_MULTILINGUAL_RERANKER if multilingual else settings.SEARCH_RERANKER


def recipe(multilingual: bool, embedder: str = "") -> dict[str, object]:
    """The fields of a generation made today."""
    return {
        "embedder": embedder or embedder_name(multilingual),
        "chunker": CHUNKER_VERSION,
        "multilingual": multilingual,
        "automatic": not embedder,
    }


def generation_in(collection_id: UUID, role: str) -> Generation | None:
    return Generation.objects.filter(collection_id=collection_id, role=role).first()


def calls_for_multilingual(serving: Generation) -> bool:
    counts = serving.segments.aggregate(
        all=Sum("passage_count", default=0), foreign=Sum("passage_count", filter=~Q(language="en"), default=0)
    )
    if not counts["all"]:
        return serving.multilingual
    return counts["foreign"] / counts["all"] >= (BECOMES_ENGLISH if serving.multilingual else BECOMES_MULTILINGUAL)


def hold_roles(collection_id: UUID, *, to_change: bool = False) -> None:
    """Until the transaction ends, no other one changes which generation serves. Uploads share this lock."""
    wait_for_turn("roles", collection_id, shared=not to_change)


def is_outdated(generation: Generation) -> bool:
    """A model that an operator named for one course is not outdated by the setting."""
    other_model = generation.automatic and generation.embedder != embedder_name(generation.multilingual)
    return other_model or generation.chunker != CHUNKER_VERSION
