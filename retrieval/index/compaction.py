"""Merge the postings of many segments into bundles, and clear out what deleted segments left in them."""

from collections.abc import Iterator

import numpy as np
from django.db import transaction
from django.db.models import Count, F

from retrieval.index import sql
from retrieval.index.models import POSITION_BITS, Bundle, Generation
from retrieval.index.postings import ENTRY, write_bundle

BUNDLE_SEGMENTS = 128


def compact(generation: Generation) -> Iterator[None]:
    """Yields after each step. No step changes what a search returns."""
    for bundle in generation.bundles.annotate(left=Count("segments")).filter(left__lt=F("segment_count")):
        purge(generation, bundle)
        yield
    while merge(generation):
        yield


def hold(generation: Generation) -> None:
    """Whoever deletes a generation locks it before its parts. Locking them in the other order would deadlock."""
    sql.run("SELECT FROM index_generation WHERE id = %s FOR KEY SHARE", [generation.id])


@transaction.atomic
def merge(generation: Generation) -> bool:
    hold(generation)
    loose = generation.segments.filter(bundle=None).order_by("id").select_for_update(skip_locked=True, no_key=True)
    ids = list(loose.values_list("id", flat=True)[:BUNDLE_SEGMENTS])
    if len(ids) < BUNDLE_SEGMENTS:
        return False
    bundle = generation.bundles.create(segment_count=len(ids))
    generation.segments.filter(id__in=ids).update(bundle=bundle)
    sql.run(
        """
        WITH moved AS (DELETE FROM index_posting WHERE segment_id = ANY(%(segments)s) RETURNING term, entries)
        INSERT INTO index_posting (generation_id, term, part, bundle_id, entries)
        SELECT %(generation)s, term, -%(bundle)s, %(bundle)s, string_agg(entries, '') FROM moved GROUP BY term
        """,
        {"segments": ids, "generation": generation.id, "bundle": bundle.id},
    )
    return True


@transaction.atomic
def purge(generation: Generation, bundle: Bundle) -> None:
    hold(generation)
    alive = np.array(bundle.segments.values_list("id", flat=True))
    rows = sql.run("DELETE FROM index_posting WHERE bundle_id = %s RETURNING term, entries", [bundle.id])
    if not len(alive):
        bundle.delete()
        return
    kept = []
    for term, packed in rows:
        entries = np.frombuffer(packed, ENTRY)
        if left := entries[np.isin(entries["passage"] >> POSITION_BITS, alive)].tobytes():
            kept.append((term, left))
    write_bundle(bundle, kept)
    Bundle.objects.filter(id=bundle.id).update(segment_count=len(alive))
