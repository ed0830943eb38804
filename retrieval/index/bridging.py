"""Questions in another language, on a course whose models read only English.

Such a course gets a second, multilingual generation when the first of these questions comes.
"""

from uuid import UUID

from django.db.models import Sum

from retrieval.index import tasks
from retrieval.index.generations import recipe
from retrieval.index.maintenance import maintain_soon
from retrieval.index.models import Generation
from retrieval.index.reindexing import catch_up, missing_from
from retrieval.index.results import SearchFailed

MOST_WHILE_WAITING = 1500  # Passages, or some ten seconds. More are left to the worker.


def open_bridge(collection_id: UUID) -> None:
    bridge, created = Generation.objects.get_or_create(
        collection_id=collection_id, role=Generation.Role.BRIDGE, defaults=recipe(multilingual=True)
    )
    if missing_from(bridge).aggregate(count=Sum("passage_count", default=0))["count"] > MOST_WHILE_WAITING:
        maintain_soon()
        if created:
            tasks.maintain_indexes.delay()
        raise SearchFailed(
            "This course is being prepared for questions in other languages. Ask in English, or again in a few minutes."
        )
    for _ in catch_up(bridge):
        pass
