"""Reading stored passages. Access is checked here once more, before any text reaches a model or a person."""

from collections.abc import Sequence
from uuid import UUID

import numpy as np

from retrieval.audience import Audience
from retrieval.index import sql
from retrieval.index.models import POSITION_BITS
from retrieval.index.results import Hit
from retrieval.index.scope import Filters, Scope, scope_of


def read(scope: Scope, ids: Sequence[int] | np.ndarray) -> dict[int, tuple[Hit, str]]:
    """Each passage, and its text as the models read it."""
    rows = sql.run(
        f"""
        SELECT passage.id, document.id, segment.version_id, doc_id, source, title, headings, page, start, "end", text,
            table_header, context
        FROM index_passage passage
        JOIN index_segment segment ON segment.id = passage.segment_id
        JOIN retrieval_document document ON document.version_id = segment.version_id
        WHERE passage.id = ANY(%s::bigint[]) AND segment.version_id IN ({scope.readable}) ORDER BY passage.id
        """,
        [sql.array_literal(np.asarray(ids))],
    )
    return {row[0]: (Hit(*row[:6], tuple(row[6]), *row[7:12]), row[12] + row[10]) for row in rows}  # type: ignore[call-arg]


def passages_of(audience: Audience, document_id: UUID) -> list[Hit]:
    """All of a document in order; nothing if the audience may not read it."""
    with sql.snapshot():
        scope = scope_of(audience, Filters(documents=(document_id,)))
        if not scope:
            return []
        ids = (scope.ids[0] << POSITION_BITS) + np.arange(scope.passage_count)
        return [hit for hit, _ in read(scope, ids).values()]
