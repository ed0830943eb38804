"""Whether a passage is the evidence that a label names. Spacing, punctuation and capitals do not count."""

from collections.abc import Mapping, Sequence

from retrieval.audience import Audience, readable_documents
from retrieval.index.api import Hit
from retrieval.models import Document
from retrieval.readers.characters import letters
from tutor.chat.models import Citation

Item = Mapping[str, str]


def is_named(item: Item, document: Hit | Document | Citation) -> bool:
    names = (document.doc_id, document.source, document.title)
    return not item["doc"] or item["doc"].casefold() in map(str.casefold, names)


def holds(passage: str, quote: str) -> bool:
    """One lies inside the other, or the passage begins or ends with at least half of the shorter."""
    passage, quote = letters(passage), letters(quote)
    if not passage or not quote:
        return False
    shorter = min(len(passage), len(quote))
    overlaps = range((shorter + 1) // 2, shorter)
    at_an_end = (passage.endswith(quote[:size]) or passage.startswith(quote[-size:]) for size in overlaps)
    return quote in passage or passage in quote or any(at_an_end)


def is_evidence(hit: Hit, item: Item) -> bool:
    return is_named(item, hit) and (not item["quote"] or holds(hit.text, item["quote"]))


def is_cited(item: Item, citations: Sequence[Citation]) -> bool:
    return any(is_named(item, one) and (not item["quote"] or holds(one.quote, item["quote"])) for one in citations)


def rank_of(item: Item, hits: Sequence[Hit]) -> int | None:
    return next((rank for rank, hit in enumerate(hits, 1) if is_evidence(hit, item)), None)


class Library:
    """The documents that an audience may read. Texts are fetched only when a quote is looked for in them."""

    def __init__(self, audience: Audience) -> None:
        self.readable = readable_documents(audience).exclude(version=None)
        self.documents = list(self.readable.only("doc_id", "source", "title"))

    def named(self, item: Item) -> list[Document]:
        return [document for document in self.documents if is_named(item, document)]

    def holding(self, item: Item) -> Document | None:
        named = {document.id: document for document in self.named(item)}
        if not item["quote"]:
            return next(iter(named.values()), None)
        quote = letters(item["quote"])
        texts = self.readable.filter(id__in=named).values_list("id", "version__text").iterator(chunk_size=20)
        return next((named[id_] for id_, text in texts if quote in letters(text)), None)
