"""What lists of documents show beside each one, fetched without its text."""

from typing import Any

from django.db.models import Count, F, OuterRef, Q, QuerySet, Subquery
from django.db.models.functions import Collate

from retrieval.models import UNFINISHED, Document


def with_progress(documents: QuerySet[Document]) -> QuerySet[Any]:
    items = Document.objects.filter(archive=OuterRef("id")).values("archive").annotate(count=Count("id"))
    return documents.select_related("job").annotate(
        page_count=F("version__page_count"),
        item_count=Subquery(items.values("count")),
        items_done=Subquery(items.exclude(job__status__in=UNFINISHED).values("count")),
    )


def matching(documents: QuerySet[Document], words: str) -> QuerySet[Document]:
    for word in words.replace("\0", " ").split()[:10]:
        documents = documents.filter(Q(title__icontains=word) | Q(source__icontains=word))
    return documents


def in_reading_order(documents: QuerySet[Document]) -> QuerySet[Document]:
    """Pinned ones first, then by name, with week 2 before week 10."""
    return documents.order_by("-material__pinned", Collate("source", "by_number"), "id")
