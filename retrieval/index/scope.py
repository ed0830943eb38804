"""The part of an index that one search may look at."""

from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from typing import Any
from uuid import UUID

import numpy as np

from retrieval.audience import Audience, readable_documents
from retrieval.index import sql
from retrieval.index.models import POSITION_BITS, Generation

SEGMENT = np.dtype([("id", ">i8"), ("part", ">i8"), ("passages", ">i4"), ("terms", ">i4")])
FIELDS = ("id", "role", "embedder", "chunker", "multilingual", "graph_dimensions")


@dataclass(frozen=True)
class Filters:
    """Each field that is set narrows the search. None can widen what the audience may read."""

    documents: tuple[UUID, ...] | None = None
    doc_ids: tuple[str, ...] | None = None
    sources: tuple[str, ...] | None = None
    metadata: dict[str, Any] = field(default_factory=dict)  # Pairs that a document's metadata must contain.
    uploaded_after: datetime | None = None
    uploaded_before: datetime | None = None

    def lookups(self) -> dict[str, Any]:
        every = {
            "id__in": self.documents,
            "doc_id__in": self.doc_ids,
            "source__in": self.sources,
            "metadata__contains": self.metadata or None,
            "version__created_at__gte": self.uploaded_after,
            "version__created_at__lt": self.uploaded_before,
        }
        return {lookup: value for lookup, value in every.items() if value is not None}


@dataclass(frozen=True)
class Scope:
    generation: Generation
    segments: np.ndarray  # Sorted by id.
    languages: list[str]

    @cached_property
    def ids(self) -> np.ndarray:
        return self.segments["id"].astype(np.int64)

    @cached_property
    def passage_count(self) -> int:
        return int(self.segments["passages"].sum())

    @cached_property
    def mean_length(self) -> float:
        return max(self.segments["terms"].sum() / self.passage_count, 1.0)

    def place(self, passages: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """For each passage id: the place of its segment in the scope, and whether it is in the scope at all."""
        wanted = passages >> POSITION_BITS
        places = np.searchsorted(self.ids, wanted).clip(max=len(self.ids) - 1)
        return places, self.ids[places] == wanted


def scope_of(audience: Audience, filters: Filters | None, role: str = Generation.Role.SERVING) -> Scope | None:
    """None when there is nothing to search."""
    documents = readable_documents(audience)
    lookups = filters.lookups() if filters else {}
    if any(name.endswith("__in") and not value for name, value in lookups.items()):
        return None
    readable, parameters = documents.filter(**lookups).values("version_id").query.sql_with_params()
    rows = sql.run(
        f"""
        SELECT {", ".join(FIELDS)}, packed, languages FROM index_generation generation, LATERAL (
            SELECT string_agg(
                int8send(id) || int8send(coalesce(-bundle_id, id))
                || int4send(passage_count) || int4send(term_count), ''
            ) AS packed, array_agg(DISTINCT language) AS languages
            FROM index_segment WHERE generation_id = generation.id AND passage_count > 0 AND version_id IN ({readable})
        ) segments WHERE collection_id = %s AND role = %s AND packed IS NOT NULL
        """,
        [*parameters, audience.collection_id, role],
    )
    if not rows:
        return None
    *values, packed, languages = rows[0]
    segments = np.frombuffer(packed, SEGMENT)
    generation = Generation(collection_id=audience.collection_id, **dict(zip(FIELDS, values, strict=True)))
    return Scope(generation, segments[np.argsort(segments["id"])], languages)
