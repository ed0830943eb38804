"""The part of an index that one search may look at."""

import threading
from dataclasses import dataclass, field
from datetime import datetime
from functools import cached_property
from hashlib import blake2b
from typing import Any
from uuid import UUID

import numpy as np
from cachetools import LRUCache, cached
from django.utils import timezone

from retrieval.audience import Audience, readable_documents
from retrieval.index import sql
from retrieval.index.models import POSITION_BITS, Generation

SEGMENT = np.dtype([("id", ">i8"), ("part", ">i8"), ("passages", ">i4"), ("terms", ">i4")])
FIELDS = ("id", "role", "embedder", "chunker", "multilingual", "graph_dimensions")
# What is remembered of scopes takes at most this much of a process's memory, however large the corpus.
MOST_REMEMBERED_BYTES = 16 * 2**20
BYTES_FOR_A_SCOPE, BYTES_FOR_A_SEGMENT = 2000, 50

# A stamp vouches only for a snapshot that sees one moment and has changed nothing itself.
STATE = f"""
    SELECT {", ".join(FIELDS)},
        (SELECT stamp FROM index_stamp WHERE collection_id = %(id)s AND current_setting('transaction_read_only')::bool),
        (SELECT min(release_at) FROM retrieval_document WHERE collection_id = %(id)s AND release_at > %(now)s)
    FROM index_generation WHERE collection_id = %(id)s AND role = %(role)s
"""
LISTING = """
    SELECT string_agg(
        int8send(id) || int8send(coalesce(-bundle_id, id)) || int4send(passage_count) || int4send(term_count), ''
    ), array_agg(DISTINCT language)
    FROM index_segment WHERE generation_id = %s AND passage_count > 0 AND version_id IN ({readable})
"""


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
    def ids_literal(self) -> str:
        return sql.array_literal(self.ids)

    @cached_property
    def parts_literal(self) -> str:
        return sql.array_literal(np.unique(self.segments["part"]))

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
    """None when there is nothing to search. Inside `sql.snapshot`, a scope that is still true is not listed again."""
    audience.require_entered()
    lookups = filters.lookups() if filters else {}
    if any(name.endswith("__in") and not value for name, value in lookups.items()):
        return None
    rows = sql.run(STATE, {"id": audience.collection_id, "role": role, "now": timezone.now()})
    if not rows:
        return None
    *values, stamp, _next_release = rows[0]
    generation = Generation(collection_id=audience.collection_id, **dict(zip(FIELDS, values, strict=True)))
    return remembered(rows[0], audience, lookups, generation) if stamp else listed(audience, lookups, generation)


@cached(
    LRUCache(
        MOST_REMEMBERED_BYTES, lambda scope: BYTES_FOR_A_SCOPE + BYTES_FOR_A_SEGMENT * len(scope.ids if scope else ())
    ),
    key=lambda state, audience, lookups, _generation: (state, audience, blake2b(repr(lookups).encode()).digest()),
    lock=threading.Lock(),
)
def remembered(
    state: tuple[Any, ...], audience: Audience, lookups: dict[str, Any], generation: Generation
) -> Scope | None:
    return listed(audience, lookups, generation)


def listed(audience: Audience, lookups: dict[str, Any], generation: Generation) -> Scope | None:
    readable, parameters = readable_documents(audience).filter(**lookups).values("version_id").query.sql_with_params()
    [(packed, languages)] = sql.run(LISTING.format(readable=readable), [generation.id, *parameters])
    if not packed:
        return None
    segments = np.frombuffer(packed, SEGMENT)
    return Scope(generation, segments[np.argsort(segments["id"])], languages)
