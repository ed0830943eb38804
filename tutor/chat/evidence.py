"""What a model has really been sent, against which its citations and links are checked."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from uuid import UUID

import regex

from retrieval.index.api import Hit
from tutor.chat.links import links_in
from tutor.chat.models import place_in
from tutor.chat.sources import Span, joined, sentences_of, stretches
from tutor.llm.aliases import Aliases
from tutor.llm.masking import mask
from tutor.llm.messages import Block
from tutor.llm.prompts import escape, tagged

LONGEST_TITLE = 500
LOOKS_LIKE_A_MARKER = regex.compile(r"(?<![\w\])])\[(\d+)\]")
WORD = regex.compile(r"\p{Han}|\d+|\w{3,}")


@dataclass(frozen=True)
class Source:
    """A stretch of one document as a model reads it."""

    hits: list[Hit]
    masked: bool

    @cached_property
    def sentences(self) -> list[Span]:
        return [span for hit in self.hits for span in sentences_of(hit) if escape(span.text).strip()]

    @cached_property
    def texts(self) -> list[str]:
        return [self.as_sent(span.text) for span in self.sentences]

    @cached_property
    def title(self) -> str:
        first = self.hits[0]
        columns = first.table_header and f"table with columns: {first.table_header}"
        parts = dict.fromkeys([first.title, *first.headings[-2:], place_in(first.source, first.page), columns])
        return self.as_sent(" ".join(" › ".join(filter(None, parts)).split()))[:LONGEST_TITLE] or "Untitled"

    @cached_property
    def links(self) -> set[str]:
        return links_in("\n".join(self.texts))

    def as_sent(self, text: str) -> str:
        return escape(mask(text) if self.masked else text)


def sources_of(hits: Sequence[Hit], masked: Collection[UUID]) -> list[Source]:
    sources = (Source(run, run[0].document_id in masked) for run in stretches(hits))
    return [source for source in sources if source.sentences]


class Evidence:
    """Sources are numbered from 1 in the order that they are sent."""

    def __init__(self, aliases: Aliases, *, native: bool) -> None:
        self.aliases, self.native = aliases, native
        self.sources: list[Source] = []
        self.links: set[str] = set()
        self.passages: set[int] = set()

    def send(self, sources: Sequence[Source]) -> list[Block]:
        blocks = []
        for source in sources:
            self.sources.append(source)
            self.links |= source.links
            self.passages |= {hit.chunk_id for hit in source.hits}
            blocks.append(self.block(source, len(self.sources)))
        return blocks

    def block(self, source: Source, number: int) -> Block:
        if not self.native:
            lines = (
                ("\n" if span.opens_line else " ") + text
                for span, text in zip(source.sentences, source.texts, strict=True)
            )
            text = LOOKS_LIKE_A_MARKER.sub(r"(\1)", "".join(lines).strip())
            return {"type": "text", "text": tagged("passage", text, n=number, title=source.title)}
        return {
            "type": "search_result",
            "source": f"passage-{number}",
            "title": source.title,
            "content": [{"type": "text", "text": text} for text in source.texts],
            "citations": {"enabled": True},
        }

    def numbered(self, number: str) -> Source | None:
        return self.sources[int(number) - 1] if number.isdecimal() and 0 < int(number) <= len(self.sources) else None

    def cited(self, citation: Block) -> list[Span]:
        """What a native citation points at, or nothing unless it agrees with what was sent."""
        source = self.numbered(str(citation.get("source")).removeprefix("passage-")[:6])
        first, stop = citation.get("start_block_index"), citation.get("end_block_index")
        if not (source and isinstance(first, int) and isinstance(stop, int) and 0 <= first < stop <= len(source.texts)):
            return []
        said, sent = self.aliases.restored(str(citation.get("cited_text"))), "".join(source.texts[first:stop])
        if "".join(said.lower().split()) != "".join(sent.lower().split()):
            return []
        return joined(source.sentences[first:stop])

    def marked(self, number: str, claim: str) -> list[Span]:
        """What a marker such as [2] points at: the sentence of that source which is most like the claim before it."""
        source = self.numbered(number)
        if not source:
            return []
        said = set(WORD.findall(claim.casefold()))

        def likeness(span: Span) -> tuple[int, bool]:
            return len(said.intersection(WORD.findall(span.text.casefold()))), not span.is_heading

        return [max(source.sentences, key=likeness)]
