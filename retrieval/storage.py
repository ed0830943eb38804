"""How many pages an organization stores."""

from math import ceil
from uuid import UUID

from django.db.models import Sum

from retrieval.extraction import Extraction
from retrieval.models import DocumentVersion

CHARACTERS_PER_PAGE = 3_000


def pages_in(extraction: Extraction) -> int:
    return extraction.page_count or ceil(len(extraction.text) / CHARACTERS_PER_PAGE)


def stored_pages(apart_from: UUID | None = None) -> int:
    """`apart_from` is a document that is being replaced."""
    versions = DocumentVersion.objects.all()
    if apart_from:
        versions = versions.exclude(document_id=apart_from)
    return versions.aggregate(total=Sum("pages"))["total"] or 0
