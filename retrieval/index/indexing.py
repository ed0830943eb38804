"""A document's way into the index and out of it."""

import time
from collections.abc import Callable, Iterator, Mapping

from django.db import transaction

from retrieval.extraction import Extraction
from retrieval.index import segments
from retrieval.index.generations import hold_roles, recipe, reranker_name
from retrieval.index.inference import loading
from retrieval.index.languages import language_of
from retrieval.index.maintenance import maintain_soon
from retrieval.index.models import Description, Generation, Passage, Segment
from retrieval.index.questions import clean
from retrieval.index.reindexing import follow_language
from retrieval.models import Document, DocumentVersion

ALMOST_DONE = 0.99
LONGEST_DESCRIPTION = 300


@transaction.atomic
def add_passages(version: DocumentVersion, extraction: Extraction | None = None) -> None:
    """Cut the version into passages and index their words. Search sees them once the version is published."""
    extraction = extraction or version.extraction()
    collection_id = version.document.collection_id
    language = language_of(extraction.text)
    hold_roles(collection_id)
    generation, _ = Generation.objects.get_or_create(
        collection_id=collection_id, role=Generation.Role.SERVING, defaults=recipe(language != "en")
    )
    segments.reuse_vectors(segments.create(generation, version.id, extraction, language), version.document_id)
    maintain_soon()


def embed_passages(
    version: DocumentVersion, progress: Callable[[float], None] | None = None, *, seconds: float | None = None
) -> float:
    """Make the missing vectors, for about `seconds` at most. Returns the share that is done: 1.0 when all is."""
    started = time.monotonic()
    for share in steps(version):
        if progress:
            progress(share)
        if seconds is not None and time.monotonic() - started >= seconds:
            return share
    return 1.0


def steps(version: DocumentVersion) -> Iterator[float]:
    serving = version.segments.filter(generation__role=Generation.Role.SERVING).select_related("generation")
    if segment := serving.first():
        if segment.generation.multilingual:
            loading.prepare("reranker", reranker_name(multilingual=True))
        yield from (min(share, ALMOST_DONE) for share in segments.embed(segment))
        yield from (ALMOST_DONE for _ in follow_language(segment.generation))


@transaction.atomic
def describe(version: DocumentVersion, lines: Mapping[int, str]) -> None:
    """Index passages, by id, with a line of context each. Texts and spans stay; ids change. Embed them afterwards."""
    DocumentVersion.objects.select_for_update(no_key=True).filter(id=version.id).exists()
    starts = dict(Passage.objects.filter(segment__version=version, id__in=lines).values_list("id", "start"))
    if not starts:
        return
    version.descriptions.filter(start__in=starts.values()).delete()
    Description.objects.bulk_create(
        Description(version=version, start=start, line=clean(lines[id_])[:LONGEST_DESCRIPTION])
        for id_, start in starts.items()
    )
    Segment.objects.filter(version=version).delete()
    add_passages(version)


def publish(version: DocumentVersion) -> None:
    """Make this the version that search sees."""
    Document.objects.filter(id=version.document_id).update(version=version)


@transaction.atomic
def drop_passages(*versions: DocumentVersion) -> None:
    ids = [version.id for version in versions]
    # A generation that is catching up holds this lock while it adds the version, so none can be left with it.
    list(DocumentVersion.objects.select_for_update(no_key=True).filter(id__in=ids).values_list("id"))
    Segment.objects.filter(version_id__in=ids).delete()
    Description.objects.filter(version_id__in=ids).delete()
    maintain_soon()


@transaction.atomic
def copy_passages(source: DocumentVersion, target: DocumentVersion) -> None:
    """Index a copy, with the source's vectors. Only a collection on another model has any left to embed."""
    serving = {"role": Generation.Role.SERVING}
    if model := Generation.objects.filter(segments__version=source, **serving).first():
        same = recipe(model.multilingual) | {"embedder": model.embedder, "automatic": model.automatic}
        Generation.objects.get_or_create(collection_id=target.document.collection_id, **serving, defaults=same)
    lines = source.descriptions.values("start", "line")
    Description.objects.bulk_create(Description(version=target, **line) for line in lines)
    add_passages(target)
    for segment in target.segments.select_related("generation"):
        segments.reuse_vectors(segment, source.document_id)
