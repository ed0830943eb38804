"""An answer while it is being written: its checked text, its citations, and the events that tell of both."""

from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass
from typing import Any
from uuid import UUID

from tutor.chat.evidence import Evidence
from tutor.chat.guard import Guard
from tutor.chat.models import Citation
from tutor.chat.sources import Span
from tutor.llm.messages import Block, Listener
from tutor.phrases import REFUSAL

SUPPORT_FLAG = "SUPPORT_NEEDED"


@dataclass(frozen=True)
class Event:
    name: str  # "delta", "citation", "step" or "reset".
    value: Any = None


Emit = Callable[[Event], None]


def unheard(event: Event) -> None:
    pass


class Draft:
    def __init__(self, links: Collection[str], emit: Emit = unheard) -> None:
        self.guard = Guard(links)
        self.emit = emit
        self.answer = ""
        self.citations: list[Citation] = []
        self.numbers: dict[tuple[UUID, int, int], int] = {}
        self.waiting: list[Span] = []

    def write(self, text: str) -> None:
        self.add(self.guard.feed(text))
        if self.waiting and not self.guard.fence:
            self.cite([])

    def cite(self, spans: Iterable[Span]) -> None:
        """Put their markers after what has been written or, inside a block of code, after its end."""
        self.waiting += spans
        if self.waiting:
            self.add(self.guard.flush())
            if not self.guard.fence:
                markers, self.waiting = self.markers(self.waiting), []
                self.add(self.guard.mark(markers))

    def close(self) -> None:
        self.write("\n")
        if self.guard.fence:
            self.write(f"{self.guard.fence}\n")

    def markers(self, spans: Iterable[Span]) -> str:
        return "".join(dict.fromkeys(f"[{self.number(span)}]" for span in spans))

    def number(self, span: Span) -> int:
        key = span.hit.version_id, span.start, span.end
        if key not in self.numbers:
            self.numbers[key] = len(self.citations) + 1
            self.citations.append(citation_of(span, self.numbers[key]))
            self.emit(Event("citation", self.citations[-1]))
        return self.numbers[key]

    def add(self, safe: str) -> None:
        if safe := safe if self.answer else safe.lstrip():
            self.answer += safe
            self.emit(Event("delta", safe))


class ModelDraft(Draft, Listener):
    """Holds the first words back for as long as they could be the refusal or the flag for distress."""

    def __init__(self, evidence: Evidence, emit: Emit, language: str) -> None:
        super().__init__(evidence.links, emit)
        self.guard.language = language
        self.evidence = evidence
        self.opening: str | None = ""
        self.raw = ""
        self.unfinished = ""  # What may be the start of an alias.
        if not evidence.native:
            self.guard.markers_for = lambda number, claim: self.markers(evidence.marked(number, claim))

    @property
    def refuses(self) -> bool:
        said, refusal = plain(self.raw), plain(REFUSAL)
        return said.startswith(refusal) or (refusal in said and not self.citations)

    @property
    def asks_for_support(self) -> bool:
        return SUPPORT_FLAG in self.raw

    def text(self, chunk: str) -> None:
        restored, self.unfinished = self.evidence.aliases.restored_so_far(self.unfinished + chunk)
        self.take(restored)

    def end_block(self) -> None:
        rest, self.unfinished = self.unfinished, ""
        self.take(rest)
        self.open()

    def take(self, chunk: str) -> None:
        self.raw += chunk
        if self.opening is None:
            self.write(chunk)
            return
        self.opening += chunk
        said = plain(self.opening)
        if not any(plain(phrase).startswith(said[: len(plain(phrase))]) for phrase in (REFUSAL, SUPPORT_FLAG)):
            self.open()

    def open(self) -> None:
        if self.opening is not None and not (self.refuses or self.asks_for_support):
            opening, self.opening = self.opening, None
            self.write(opening)

    def cited(self, citations: list[Block]) -> None:
        self.end_block()
        if self.opening is None:
            self.cite(span for citation in citations for span in self.evidence.cited(citation))

    def close(self) -> None:
        self.end_block()
        super().close()


def plain(text: str) -> str:
    return " ".join(text.replace("’", "'").strip(' \n*_">.').casefold().replace("do not", "don't").split())


def citation_of(span: Span, number: int) -> Citation:
    hit = span.hit
    return Citation(
        number=number,
        document_id=hit.document_id,
        version_id=hit.version_id,
        chunk_id=hit.chunk_id,
        start=span.start,
        end=span.end,
        quote=span.text,
        doc_id=hit.doc_id,
        source=hit.source,
        title=hit.title,
        heading=hit.headings[-1] if hit.headings else "",
        page=hit.page,
    )
