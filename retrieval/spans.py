"""What has become of a span that was cited."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal
from uuid import UUID

from django.db.models import Value
from django.db.models.functions import StrIndex

from retrieval.audience import Audience, readable_documents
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


def standing_of(audience: Audience, citations: Sequence[Cited]) -> list[Standing]:
    """Two queries, and one more for each citation whose document has been replaced."""
    versions = DocumentVersion.objects.filter(id__in={cited.version_id for cited in citations if cited.version_id})
    owners: dict[UUID | None, UUID] = dict(versions.values_list("id", "document_id"))
    documents = readable_documents(audience).exclude(version=None).in_bulk(set(owners.values()))
    return [standing_in(documents.get(owners.get(cited.version_id)), cited) for cited in citations]


def standing_in(document: Document | None, cited: Cited) -> Standing:
    if not document:
        return Standing("removed")
    if document.version_id == cited.version_id:
        return Standing("current", document, cited.span)
    position = document.version_row().values_list(StrIndex("text", Value(cited.quote)), flat=True).first()
    if position:
        return Standing("current", document, (position - 1, position - 1 + len(cited.quote)))
    return Standing("changed", document)
