"""The background upkeep of an organization's indexes, some time after they change."""

import time
from collections.abc import Iterator
from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from retrieval.index import sql, tasks
from retrieval.index.compaction import compact
from retrieval.index.graphs import build_graph_if_large, drop_orphaned_graphs, needs_graph
from retrieval.index.models import Generation
from retrieval.index.reindexing import catch_up, missing_from
from tenants import chores

DELAY = timedelta(seconds=30)
LOOK_AGAIN = timedelta(minutes=5)
PREVIOUS_KEPT = timedelta(days=14)
SLICE_SECONDS = 5
LOCK = "hashtextextended('upkeep of ' || current_schema(), 0)"


def maintain_soon() -> None:
    # After the commit, so that uploads in open transactions do not queue up behind one chore's row.
    transaction.on_commit(lambda: chores.schedule(start_maintenance, timezone.now() + DELAY))


def start_maintenance() -> None:
    """Chores must be short, so this one only queues the job."""
    tasks.maintain_indexes.delay()
    # The long steps are looked at again, in case the job is lost or its worker is killed.
    if any(needs_graph(each) or is_behind(each) for each in Generation.objects.exclude(role=Generation.Role.SHADOW)):
        chores.schedule(start_maintenance, timezone.now() + LOOK_AGAIN)


def is_behind(generation: Generation) -> bool:
    return generation.role == Generation.Role.BRIDGE and missing_from(generation).exists()


def maintain(seconds: float = SLICE_SECONDS) -> bool:
    """Work for about `seconds`. True if more is left, so that other jobs get their turn in between."""
    if not sql.run(f"SELECT pg_try_advisory_lock({LOCK})")[0][0]:
        maintain_soon()
        return False
    try:
        started = time.monotonic()
        return any(time.monotonic() - started > seconds for _ in steps())
    finally:
        sql.run(f"SELECT pg_advisory_unlock({LOCK})")


def steps() -> Iterator[object]:
    previous = Generation.objects.filter(role=Generation.Role.PREVIOUS)
    previous.filter(changed_role_at__lt=timezone.now() - PREVIOUS_KEPT).delete()
    if oldest := previous.order_by("changed_role_at").first():
        chores.schedule(start_maintenance, oldest.changed_role_at + PREVIOUS_KEPT)
    drop_orphaned_graphs()
    # Bridges come last, so that one which is long in the making, or lacks its model, holds up no other upkeep.
    for generation in sorted(Generation.objects.all(), key=lambda each: each.role == Generation.Role.BRIDGE):
        if generation.role == Generation.Role.BRIDGE:
            yield from catch_up(generation)
        yield from compact(generation)
        if generation.role != Generation.Role.SHADOW:  # Its graph is built by whoever builds the rest of it.
            build_graph_if_large(generation)
