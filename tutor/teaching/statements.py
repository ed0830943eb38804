"""A document as the sentences that an item can rest on."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from retrieval.extraction import Extraction
from retrieval.index.api import sentences

ONE_TOPIC_CHARACTERS = 60_000
PROSE = ("paragraph", "list_item", "caption")


@dataclass(frozen=True)
class Statement:
    start: int
    end: int
    text: str
    page: int | None
    heading: str
    chapter: str
    opens_block: bool

    def joined(self, after: "Statement") -> "Statement":
        return replace(self, end=after.end, text=f"{self.text} {after.text}")


def statements_in(extraction: Extraction) -> Iterator[Statement]:
    level, heading, chapter = chapter_level(extraction), "", ""
    for block in extraction.blocks:
        text = extraction.text[block.start : block.end]
        if block.kind == "heading":
            heading = " ".join(text.split())[:300]
            chapter = heading if block.level <= level else chapter
        elif block.kind in PROSE:
            for start, end in sentences(text):
                span = block.start + start, block.start + end
                yield Statement(*span, text[start:end], block.page, heading, chapter, opens_block=start == 0)


def chapter_level(extraction: Extraction) -> int:
    """The highest level of heading that divides a long document; -1 if it is all one topic."""
    levels = [block.level for block in extraction.blocks if block.kind == "heading"]
    dividing = [level for level in set(levels) if levels.count(level) >= 3]
    return min(dividing, default=-1) if len(extraction.text) > ONE_TOPIC_CHARACTERS else -1
