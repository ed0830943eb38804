"""What a search returns."""

from dataclasses import dataclass
from typing import Literal
from uuid import UUID

FoundBy = Literal["dense", "bm25", "both", "context"]


class SearchFailed(Exception):
    """The search could not run, which says nothing about what the course holds. A learner may read the message."""


@dataclass(frozen=True, slots=True)
class Hit:
    chunk_id: int
    document_id: UUID
    version_id: UUID
    doc_id: str
    source: str
    title: str
    headings: tuple[str, ...]
    page: int | None
    start: int
    end: int
    text: str  # Exactly `version.text[start:end]`.
    table_header: str  # Of a table that began in an earlier passage; otherwise empty.
    score: float = 0.0
    found_by: FoundBy = "context"


@dataclass(frozen=True, slots=True)
class Ranking:
    hits: list[Hit]
    relevant: bool  # Whether the best hits are above the relevance floor.
    query: str  # As searched: a follow-up has the question before it in front.
    index_version: str
    margin: float = 0.0  # How far above the floor it is, or below. It errs low if the reranker was spared.
    mended: tuple[str, ...] = ()  # The words of `query` that stand in for misspelt ones.
    parts: tuple["Ranking", ...] = ()  # One for each question, if the query held several.
