"""What has become of a span that was cited."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal
from uuid import UUID

from retrieval.audience import Audience, readable_documents
from retrieval.index import sql
from retrieval.models import Document, DocumentVersion


@dataclass(frozen=True, slots=True)
class Cited:
    version_id: UUID | None
    span: tuple[int, int]
    quote: str


@dataclass(frozen=True, slots=True)
class Standing:
    """`current`: the quote is at `span` of `document.version`, which may be a newer version than the one cited.

    `changed`: the document no longer says it. `removed`: it is deleted, or this audience may not read it.
    """

    state: Literal["current", "changed", "removed"]
    document: Document | None = None
    span: tuple[int, int] | None = None


POSITIONS = """
    SELECT number, strpos(text, quote) FROM unnest(%s::int[], %s::uuid[], %s::text[]) cited (number, version_id, quote)
    JOIN retrieval_documentversion version ON version.id = version_id
"""


def standing_of(audience: Audience, citations: Sequence[Cited]) -> list[Standing]:
    versions = DocumentVersion.objects.filter(id__in={cited.version_id for cited in citations if cited.version_id})
    owners: dict[UUID | None, UUID] = dict(versions.values_list("id", "document_id"))
    readable = readable_documents(audience).exclude(version=None).in_bulk(set(owners.values()))
    pairs = [(readable.get(owners.get(cited.version_id)), cited) for cited in citations]
    replaced = [
        (number, document.version_id, cited.quote)
        for number, (document, cited) in enumerate(pairs)
        if document and document.version_id != cited.version_id
    ]
    positions = dict(sql.run(POSITIONS, list(map(list, zip(*replaced, strict=True))))) if replaced else {}
    return [standing_in(document, cited, positions.get(number, 0)) for number, (document, cited) in enumerate(pairs)]


def standing_in(document: Document | None, cited: Cited, position: int) -> Standing:
    """`position` is where a newer version has the quote, from 1."""
    if not document:
        return Standing("removed")
    if document.version_id == cited.version_id:
        return Standing("current", document, cited.span)
    if position:
        return Standing("current", document, (position - 1, position - 1 + len(cited.quote)))
    return Standing("changed", document)
