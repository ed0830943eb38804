"""The models of a collection, for callers that bring texts of their own."""

from collections.abc import Sequence

import numpy as np
from threadpoolctl import threadpool_limits

from retrieval.audience import Audience
from retrieval.index.bridging import reads_through_bridge
from retrieval.index.generations import embedder_name, generation_in, recipe, reranker_name
from retrieval.index.glossary import glossed
from retrieval.index.inference import loading
from retrieval.index.languages import english, identifier, language_of
from retrieval.index.models import Generation
from retrieval.index.questions import function_words
from retrieval.index.ranking import abridged
from retrieval.index.results import SearchFailed
from retrieval.index.scales import common_part, levels, scale_between_questions


def prepare_models(*, multilingual: bool = False) -> None:
    """Download and export the models for English. Unless asked for, the multilingual ones follow on first need."""
    for wanted in {False, multilingual}:
        loading.prepare("embedder", embedder_name(wanted))
        loading.prepare("reranker", reranker_name(wanted))


def warm_up() -> None:
    """Load them in this process, so that the first question does not wait."""
    # Search's matrices are tiny, and idle BLAS threads spin on the cores that the models need.
    threadpool_limits(1, "blas")
    scale_between_questions(embedder_name(multilingual=False), multilingual=False)
    levels("reranker", reranker_name(multilingual=False))
    function_words()
    identifier()
    english()


def relevance(audience: Audience, query: str, texts: Sequence[str]) -> list[float]:
    """The cross-encoder's logit for each text: above 0 it likely answers the query, near -10 it is unrelated."""
    multilingual = serving(audience).multilingual or (
        language_of(query) != "en" and reads_through_bridge(audience.collection_id)
    )
    try:
        return loading.reranker(reranker_name(multilingual)).score(abridged(glossed(query)), texts).tolist()
    except loading.ModelUnavailable as error:
        raise SearchFailed(str(error)) from error


def embed(audience: Audience, texts: Sequence[str]) -> tuple[np.ndarray, str]:
    """A row of length 1 for each text, and the model's name. Never compare vectors whose model names differ.

    Cosines are near the default model's whatever the model, so a caller can hold them against a fixed threshold.
    """
    name = serving(audience).embedder
    if not texts:
        return np.empty((0, 0)), name
    try:
        vectors = loading.embedder(name).embed(texts, as_query=True) - common_part(name)
    except loading.ModelUnavailable as error:
        raise SearchFailed(str(error)) from error
    return (vectors / np.linalg.norm(vectors, axis=1, keepdims=True)).astype(np.float32), name


def serving(audience: Audience) -> Generation:
    audience.require_entered()
    return generation_in(audience.collection_id, Generation.Role.SERVING) or Generation(**recipe(multilingual=False))
