"""Reading stored passages. Access is checked here once more, before any text reaches a model or a person."""

from collections.abc import Sequence
from uuid import UUID

import numpy as np

from retrieval.audience import Audience
from retrieval.index import sql
from retrieval.index.models import POSITION_BITS
from retrieval.index.results import Hit
from retrieval.index.scope import Filters, Scope, scope_of


def read(scope: Scope, ids: Sequence[int] | np.ndarray) -> dict[int, Hit]:
    rows = sql.run(
        """
        SELECT passage.id, document.id, segment.version_id, doc_id, source, title, headings, page, start, "end", text,
            table_header
        FROM index_passage passage
        JOIN index_segment segment ON segment.id = passage.segment_id
        JOIN retrieval_document document ON document.version_id = segment.version_id
        WHERE passage.id = ANY(%s::bigint[]) ORDER BY passage.id
        """,
        [checked(scope, ids)],
    )
    return {row[0]: Hit(*row[:6], tuple(row[6]), *row[7:]) for row in rows}  # type: ignore[call-arg]


def model_texts(scope: Scope, ids: list[int]) -> list[str]:
    """As the reranker reads them."""
    statement = (
        "SELECT id, context || coalesce(nullif(labelled, ''), text) FROM index_passage WHERE id = ANY(%s::bigint[])"
    )
    texts = dict(sql.run(statement, [checked(scope, ids)]))
    return [texts[passage] for passage in ids]


def checked(scope: Scope, ids: Sequence[int] | np.ndarray) -> str:
    wanted = np.asarray(ids, np.int64)
    if not scope.place(wanted)[1].all():
        raise RuntimeError("A passage outside the audience's scope was about to be read.")
    return sql.array_literal(wanted)


def passages_of(audience: Audience, document_id: UUID) -> list[Hit]:
    """All of a document in order; nothing if the audience may not read it."""
    with sql.snapshot():
        scope = scope_of(audience, Filters(documents=(document_id,)))
        if not scope:
            return []
        ids = (scope.ids[0] << POSITION_BITS) + np.arange(scope.passage_count)
        return [*read(scope, ids).values()]
