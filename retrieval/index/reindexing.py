"""Build another generation beside the serving one, and swap them.

Uploads go to the serving generation alone. Any other catches up from it, so all progress is in the database and a
killed build goes on where it stopped.
"""

from collections.abc import Callable, Iterator
from uuid import UUID

from django.db import transaction
from django.db.models import QuerySet

from retrieval.index import segments, tasks
from retrieval.index.generations import calls_for_multilingual, generation_in, hold_roles, recipe, reranker_name
from retrieval.index.graphs import build_graph_if_large
from retrieval.index.inference import loading
from retrieval.index.models import Generation, Segment
from retrieval.models import DocumentVersion

Role = Generation.Role


class CannotReindex(Exception):
    """The message says why, and what serves now."""


def reindex(
    collection_id: UUID,
    *,
    embedder: str = "",
    gate: Callable[[UUID], bool] | None = None,
    progress: Callable[[float], object] | None = None,
) -> Generation:
    """Rebuild with today's chunker and `embedder`, or else the configured model that the material calls for.

    `gate` is asked once the shadow is complete, and can search it with `role="shadow"`. False keeps the old one.
    """
    serving = generation_in(collection_id, Role.SERVING)
    if not serving:
        raise CannotReindex("Nothing has been indexed in this course yet.")
    wanted = recipe(calls_for_multilingual(serving), embedder)
    loading.embedder(str(wanted["embedder"]))  # A wrong name fails before anything is built.
    with transaction.atomic():
        hold_roles(collection_id, to_change=True)
        Generation.objects.filter(collection_id=collection_id, role=Role.SHADOW).exclude(**wanted).delete()
        shadow, _ = Generation.objects.get_or_create(collection_id=collection_id, role=Role.SHADOW, defaults=wanted)
    for share in catch_up(shadow):
        if progress:
            progress(share)
    build_graph_if_large(shadow)
    if gate and not gate(collection_id):
        raise CannotReindex("The new index did worse on the golden set, so the old one still serves.")
    for _ in take_over(shadow):
        pass
    return shadow


def roll_back(collection_id: UUID) -> Generation:
    """Serve the previous generation again, with whatever was uploaded since."""
    previous = generation_in(collection_id, Role.PREVIOUS)
    if not previous:
        raise CannotReindex("This course has no previous index to go back to.")
    for _ in take_over(previous):
        pass
    return previous


def follow_language(serving: Generation) -> Iterator[float]:
    """Change between the English and the multilingual models, if the material has come to call for it."""
    if not serving.automatic or calls_for_multilingual(serving) == serving.multilingual:
        return
    wanted = recipe(not serving.multilingual)
    with transaction.atomic():
        hold_roles(serving.collection_id)
        if generation_in(serving.collection_id, Role.SERVING) != serving:
            return
        shadows = Generation.objects.filter(collection_id=serving.collection_id, role=Role.SHADOW)
        # What a killed or refused reindex left was made for the material as it was.
        shadows.filter(automatic=True, multilingual=serving.multilingual).delete()
        shadow, _ = shadows.get_or_create(collection_id=serving.collection_id, role=Role.SHADOW, defaults=wanted)
    if shadow.automatic:  # Otherwise it has the model that an operator named.
        yield from take_over(shadow)


def missing_from(generation: Generation) -> QuerySet[Segment]:
    """The serving segments whose versions this generation does not hold in full."""
    serving = Segment.objects.filter(generation__collection_id=generation.collection_id, generation__role=Role.SERVING)
    return serving.exclude(version__in=generation.segments.filter(embedded=True).values("version"))


def catch_up(generation: Generation) -> Iterator[float]:
    """Yields the share that is done, after each small step."""
    missing = list(missing_from(generation).order_by("?"))  # Two jobs that share the work then rarely collide.
    done = generation.segments.filter(embedded=True).count()
    for number, source in enumerate(missing, done):
        if segment := mirror(source, generation):
            for share in segments.embed(segment):
                yield (number + share) / (done + len(missing))
        yield (number + 1) / (done + len(missing))


@transaction.atomic
def mirror(source: Segment, generation: Generation) -> Segment | None:
    """None if the version was dropped meanwhile."""
    version = DocumentVersion.objects.select_for_update(no_key=True).filter(id=source.version_id).first()
    if not version or not Segment.objects.filter(id=source.id).exists():
        return None
    segment = generation.segments.filter(version=version).first()
    if not segment:
        segment = segments.create(generation, version.id, version.extraction(), source.language)
        segments.reuse_vectors(segment, version.document_id)
    return segment


def take_over(successor: Generation) -> Iterator[float]:
    loading.prepare("reranker", reranker_name(successor.multilingual))
    while not swap_in(successor):
        yield from catch_up(successor)
    # It may lack its graph, and the one that it replaced is to be deleted in time.
    transaction.on_commit(tasks.maintain_indexes.delay, robust=True)


@transaction.atomic
def swap_in(successor: Generation) -> bool:
    """False, with nothing changed, if it lacks an upload."""
    hold_roles(successor.collection_id, to_change=True)
    generations = Generation.objects.filter(collection_id=successor.collection_id)
    role = generations.filter(id=successor.id).values_list("role", flat=True).first()
    if role is None:
        raise CannotReindex("Another reindexing of this course has replaced this one.")
    if role == Role.SERVING:
        return True
    if missing_from(successor).exists():
        return False
    old = generations.get(role=Role.SERVING)
    generations.filter(role__in=[Role.PREVIOUS, Role.BRIDGE]).exclude(id=successor.id).delete()
    # No two may share a role even for a moment, so the successor steps out of its own first.
    for generation, new_role in ((successor, ""), (old, Role.PREVIOUS), (successor, Role.SERVING)):
        generation.role = new_role
        generation.save(update_fields=["role", "changed_role_at"])
    return True
