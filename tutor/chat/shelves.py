"""The documents that an audience may read, kept in memory until the course changes."""

import threading
from dataclasses import dataclass, field
from functools import cached_property
from uuid import UUID

import regex
from cachetools import LRUCache, cached

from retrieval.audience import Audience, readable_documents
from retrieval.index.api import Filters, passages_of
from retrieval.index.models import Passage
from retrieval.index.terms import words
from retrieval.revisions import revision_of
from tutor.chat.evidence import Source, sources_of
from tutor.chat.sources import size_of, within
from tutor.llm.masking import mask
from tutor.llm.prompts import tokens_in

MOST_OUTLINED = 60
HEADINGS_EACH = 30
MOST_REMEMBERED_BYTES = 32 * 2**20
BYTES_FOR_AN_OUTLINE, BYTES_FOR_PINNED_TEXT, BYTES_FOR_A_VOLUME = 20_000, 130_000, 500


@dataclass(frozen=True)
class Volume:
    id: UUID
    version_id: UUID
    title: str
    source: str
    pinned: bool
    masked: bool

    @cached_property
    def name(self) -> str:
        return f"{self.title} {self.source}"

    @cached_property
    def stems(self) -> set[str]:
        return set(words(self.name, "en"))

    def as_sent(self, text: str) -> str:
        return mask(text) if self.masked else text


@dataclass(frozen=True)
class Shelf:
    audience: Audience
    revision: str
    volumes: list[Volume]
    pinned_by_budget: dict[int, list[Source]] = field(default_factory=dict)

    @cached_property
    def masked(self) -> set[UUID]:
        return {volume.id for volume in self.volumes if volume.masked}

    @cached_property
    def headings(self) -> dict[UUID, list[str]]:
        """The top headings of each version, in a course small enough to outline."""
        paths: dict[UUID, list[list[str]]] = {volume.version_id: [] for volume in self.volumes}
        if len(paths) <= MOST_OUTLINED:
            sections = Passage.objects.filter(segment__version_id__in=paths).order_by("id")
            for version_id, path in sections.values_list("segment__version_id", "headings"):
                paths[version_id].append(path)
        return {volume.version_id: top_headings(volume.title, paths[volume.version_id]) for volume in self.volumes}

    def outline(self, tokens: int) -> str:
        """Titles with their headings if that fits, or else as many titles as do."""
        for most in (HEADINGS_EACH, 5, 0):
            lines, left = [], tokens
            for volume in self.volumes:
                headings = "; ".join(self.headings[volume.version_id][:most])
                line = volume.as_sent(" ".join(f"- {volume.title}{headings and ': '}{headings}".split()))
                if (left := left - tokens_in(line)) < 0:
                    break
                lines.append(line)
            else:
                return "\n".join(lines)
        return "\n".join([*lines, f"(and {len(self.volumes) - len(lines)} more documents)"])

    def pinned(self, tokens: int) -> list[Source]:
        """What does not fit is still found by search."""
        if tokens not in self.pinned_by_budget:
            sources, left = [], tokens
            for volume in self.volumes:
                if volume.pinned and left > 0:
                    hits = within(passages_of(self.audience, volume.id), left)
                    left -= sum(map(size_of, hits))
                    sources += sources_of(hits, self.masked)
            self.pinned_by_budget[tokens] = sources
        return self.pinned_by_budget[tokens]


def shelf_of(audience: Audience, filters: Filters | None = None) -> Shelf:
    """Ask after searching: an older shelf would not know that a document released meanwhile is to be masked."""
    audience.require_entered()
    whole = whole_shelf(audience, revision_of(audience.collection_id))
    if not filters or not filters.lookups():
        return whole
    chosen = set(readable_documents(audience).filter(**filters.lookups()).values_list("id", flat=True))
    return Shelf(audience, whole.revision, [volume for volume in whole.volumes if volume.id in chosen])


def bytes_in(shelf: Shelf) -> int:
    """Never so many that a huge course would have to be listed for every question."""
    pinned = BYTES_FOR_PINNED_TEXT * any(volume.pinned for volume in shelf.volumes)
    return min(BYTES_FOR_AN_OUTLINE + pinned + BYTES_FOR_A_VOLUME * len(shelf.volumes), MOST_REMEMBERED_BYTES // 2)


@cached(LRUCache(MOST_REMEMBERED_BYTES, bytes_in), lock=threading.Lock())
def whole_shelf(audience: Audience, revision: str) -> Shelf:
    documents = readable_documents(audience).exclude(version=None)
    rows = documents.values_list("id", "version_id", "title", "source", "material__pinned", "masked")
    volumes = [Volume(*row[:4], bool(row[4]), bool(row[5])) for row in rows]
    return Shelf(audience, revision, sorted(volumes, key=lambda volume: (in_number_order(volume.title), volume.id)))


def in_number_order(title: str) -> str:
    return regex.sub(r"\d+", lambda number: number[0].zfill(8), title.casefold())


def top_headings(title: str, paths: list[list[str]]) -> list[str]:
    below_title = ([heading for heading in path if heading != title] for path in paths)
    return list(dict.fromkeys(path[0] for path in below_title if path))
