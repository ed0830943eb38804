"""Building one segment: passages and postings at once, vectors batch by batch."""

from collections.abc import Iterator
from itertools import chain
from uuid import UUID

import numpy as np
from django.db import transaction
from django.utils.translation import gettext as _

from retrieval.extraction import Extraction, UnreadableDocument
from retrieval.index import postings, sql
from retrieval.index.chunking import chunk, context_of
from retrieval.index.inference.loading import embedder
from retrieval.index.models import POSITION_BITS, Description, Generation, Segment
from retrieval.index.sentences import sentences
from retrieval.index.terms import terms, wording

BATCH = 64
PASSAGE_COLUMNS = {
    "id": "int8", "segment_id": "int8", "start": "int4", "end": "int4", "page": "int4", "paragraph": "int4",
    "section": "int4", "headings": "text[]", "table_header": "text", "context": "text", "text": "text",
    "labelled": "text", "wording": "bytea",
}  # fmt: skip


@transaction.atomic
def create(generation: Generation, version_id: UUID, extraction: Extraction, language: str) -> Segment:
    """Returns the segment as it is if the generation already has one of this version."""
    chunks = chunk(extraction)
    if len(chunks) >= 1 << POSITION_BITS:
        raise UnreadableDocument(_("This document has over a million passages. Split it into several files."))
    descriptions = dict(Description.objects.filter(version_id=version_id).values_list("start", "line"))
    rows, passage_terms = [], []
    for each in chunks:
        text = extraction.text[each.start : each.end]
        context = context_of(extraction.title, each, text, descriptions.get(each.start, ""))
        parts = [terms(part, language) for part in (context, *(text[start:end] for start, end in sentences(text)))]
        passage_terms.append(np.fromiter(chain.from_iterable(parts), np.int64))
        place = (each.start, each.end, each.page, each.paragraph, each.section, list(each.headings))
        rows.append((*place, each.table_header, context, text, each.labelled, wording(parts)))
    fields = {"language": language, "passage_count": len(chunks), "term_count": sum(map(len, passage_terms))}
    segment, created = generation.segments.get_or_create(version_id=version_id, defaults=fields)
    if created and chunks:
        numbered = enumerate(rows, segment.id << POSITION_BITS)
        sql.copy("index_passage", PASSAGE_COLUMNS, ((id_, segment.id, *row) for id_, row in numbered))
        postings.write(segment, passage_terms)
    return segment


def reuse_vectors(segment: Segment, document_id: UUID) -> None:
    """Take over the vectors that the same model made of the same text, in any version of that document."""
    sql.run(
        """
        INSERT INTO index_embedding (id, segment_id, generation_id, vector)
        SELECT pair.id, %(segment)s, %(generation)s, vector FROM (
            SELECT passage.id, passage.segment_id, min(embedding.id) OVER (PARTITION BY context, passage.text) AS twin
            FROM retrieval_documentversion version
            JOIN index_segment segment ON segment.version_id = version.id
            JOIN index_generation generation ON generation.id = segment.generation_id AND embedder = %(embedder)s
            JOIN index_passage passage ON passage.segment_id = segment.id
            LEFT JOIN index_embedding embedding ON embedding.id = passage.id
            WHERE version.document_id IN (%(document)s, %(own)s)
        ) pair JOIN index_embedding twin ON twin.id = pair.twin WHERE pair.segment_id = %(segment)s
        ON CONFLICT DO NOTHING
        """,
        {
            "generation": segment.generation_id,
            "segment": segment.id,
            "embedder": segment.generation.embedder,
            "document": document_id,
            "own": segment.version.document_id,
        },
    )


def embed(segment: Segment) -> Iterator[float]:
    """Store the missing vectors, and yield the share that is done after each batch. Stopping loses nothing."""
    done, after = segment.embeddings.count(), 0
    while batch := sql.run(
        """
        SELECT id, context || text FROM index_passage passage WHERE id > %s AND id < %s
        AND NOT EXISTS (SELECT FROM index_embedding WHERE id = passage.id) ORDER BY id LIMIT %s
        """,
        [after or (segment.id << POSITION_BITS) - 1, (segment.id + 1) << POSITION_BITS, BATCH],
    ):
        ids, texts = zip(*batch, strict=True)
        vectors = embedder(segment.generation.embedder).embed(texts)
        sql.run(
            """
            INSERT INTO index_embedding (id, segment_id, generation_id, vector)
            SELECT made.id, segment.id, segment.generation_id, made.vector::halfvec
            FROM unnest(%s::bigint[], %s::text[]) made (id, vector), index_segment segment WHERE segment.id = %s
            FOR KEY SHARE OF segment ON CONFLICT DO NOTHING
            """,
            [list(ids), [sql.vector_literal(vector) for vector in vectors], segment.id],
        )
        done, after = done + len(ids), ids[-1]
        if done < segment.passage_count:
            yield done / segment.passage_count
    Segment.objects.filter(id=segment.id).update(embedded=True)
