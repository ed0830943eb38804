"""Questions in another language, on a course whose models read only English.

Such a course gets a second, multilingual generation when the first of these questions comes. Anybody can ask one, so
what it costs the web process is bounded: one asker at a time waits, and never for a slow download.
"""

import logging
import threading
import time
from uuid import UUID

from django.db.models import Sum
from django.utils.translation import gettext_lazy

from retrieval.index import tasks
from retrieval.index.generations import embedder_name, generation_in, recipe, reranker_name
from retrieval.index.inference import loading
from retrieval.index.maintenance import maintain_soon
from retrieval.index.models import Generation
from retrieval.index.reindexing import catch_up, missing_from
from retrieval.index.results import SearchFailed

logger = logging.getLogger(__name__)

MOST_WHILE_WAITING = 1500  # Passages. More are left to the worker.
SECONDS_FOR_MODELS = 45.0  # From the start of the download, and less than a proxy waits.
SECONDS_BEHIND_ANOTHER = 1.0
SECONDS_BETWEEN_TRIES = 600.0
BEING_PREPARED = gettext_lazy(
    "This course is being prepared for questions in other languages. Ask in English, or again in a few minutes."
)
UNAVAILABLE = gettext_lazy("Questions in other languages cannot be searched at the moment. Ask in English.")

one_asker = threading.Lock()


class BridgeClosed(SearchFailed):
    pass


class Fetch(threading.Thread):
    """Gets the models ready, whether or not anybody still waits for them."""

    def __init__(self, embedder: str, reranker: str) -> None:
        super().__init__(daemon=True)
        self.embedder, self.reranker = embedder, reranker
        self.began, self.succeeded = time.monotonic(), False
        self.start()

    @property
    def age(self) -> float:
        return time.monotonic() - self.began

    def run(self) -> None:
        try:
            loading.embedder(self.embedder)
            loading.reranker(self.reranker)
            self.succeeded = True
        except loading.ModelUnavailable as error:
            logger.error("%s", error)


fetches: dict[tuple[str, str], Fetch] = {}


def open_bridge(collection_id: UUID, *, patient: bool) -> None:
    """Raises BridgeClosed if it cannot be searched yet. A `patient` caller waits for the models however long."""
    bridge = generation_in(collection_id, Generation.Role.BRIDGE)
    models = (bridge.embedder if bridge else embedder_name(multilingual=True), reranker_name(multilingual=True))
    if bridge and models in fetches and fetches[models].succeeded and not missing_from(bridge).exists():
        return
    if not one_asker.acquire(timeout=-1 if patient else SECONDS_BEHIND_ANOTHER):
        raise BridgeClosed(str(BEING_PREPARED))
    try:
        wait_for(models, patient)
        build(collection_id)
    finally:
        one_asker.release()


def wait_for(models: tuple[str, str], patient: bool) -> None:
    fetch = fetches.get(models)
    if not fetch or not (fetch.succeeded or fetch.is_alive() or fetch.age < SECONDS_BETWEEN_TRIES):
        fetch = fetches[models] = Fetch(*models)
    fetch.join(None if patient else SECONDS_FOR_MODELS - fetch.age)
    if not fetch.succeeded:
        raise BridgeClosed(str(BEING_PREPARED if fetch.is_alive() else UNAVAILABLE))


def build(collection_id: UUID) -> None:
    bridge, created = Generation.objects.get_or_create(
        collection_id=collection_id, role=Generation.Role.BRIDGE, defaults=recipe(multilingual=True)
    )
    if missing_from(bridge).aggregate(count=Sum("passage_count", default=0))["count"] > MOST_WHILE_WAITING:
        maintain_soon()
        if created:
            tasks.maintain_indexes.delay()
        raise BridgeClosed(str(BEING_PREPARED))
    for _ in catch_up(bridge):
        pass


def reads_through_bridge(collection_id: UUID) -> bool:
    """Whether the course has one, and this process has its reranker at hand."""
    is_loaded = ("reranker", reranker_name(multilingual=True)) in loading.loaded
    return is_loaded and bool(generation_in(collection_id, Generation.Role.BRIDGE))
