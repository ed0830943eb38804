"""Put golden questions to search, with no language model and at no cost."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from retrieval.audience import Audience
from retrieval.index.api import Hit, Ranking, Stages, search
from retrieval.index.models import Generation
from tenants.context import current_organization
from tutor.chat.finding import Found
from tutor.chat.shelves import shelf_of
from tutor.chat.whole_documents import asks_for_whole, whole_for
from tutor.courses.models import Course
from tutor.evaluation.matching import Library, holds, rank_of
from tutor.evaluation.models import GoldenQuestion, Kind, Verdict

DEPTH = 20
# A prompt has room for more, so a question that passes does so with a margin.
PASSING_RANK = 8


@dataclass(frozen=True)
class Trial:
    golden: GoldenQuestion
    verdict: Verdict
    refused: bool
    ranks: list[int | None]  # For each piece of evidence.
    index_version: str

    @property
    def rank(self) -> int | None:
        return min(filter(None, self.ranks), default=None)


def any_learner(course: Course) -> Audience:
    """In every group at once: what it cannot find no learner can, and what it can some learner might."""
    groups = frozenset(course.groups.values_list("id", flat=True))
    return Audience(current_organization().id, course.collection_id, groups=groups)


def ranking_for(
    audience: Audience, golden: GoldenQuestion, stages: Stages = "full", role: str = Generation.Role.SERVING
) -> Ranking:
    return search(
        audience, golden.question, history=golden.history, top_k=DEPTH, stages=stages, role=role, patient=True
    )


def ranks_in(hits: Sequence[Hit], golden: GoldenQuestion) -> list[int | None]:
    return [rank_of(item, hits) for item in golden.evidence]


def tried(course: Course, questions: Iterable[GoldenQuestion], role: str = Generation.Role.SERVING) -> Iterator[Trial]:
    """Raises SearchFailed."""
    audience = any_learner(course)
    library, everything = Library(audience), Library(replace(audience, staff=True))
    for golden in questions:
        ranking = ranking_for(audience, golden, role=role)
        whole = whole_for(golden.question, shelf_of(audience), ranking) if asks_for_whole(golden.question) else None
        found = Found(ranking, whole)
        refused = not found.relevant
        verdict = verdict_on(golden, found, library, everything)
        ranks = ranks_in(ranking.hits, golden) if golden.kind == Kind.ANSWERABLE else []
        yield Trial(golden, verdict, refused, ranks, ranking.index_version)


def verdict_on(golden: GoldenQuestion, found: Found, library: Library, everything: Library) -> Verdict:
    hits, refused, read_whole = found.ranking.hits, not found.relevant, found.whole.hits if found.whole else []
    match golden.kind:
        case Kind.LEAK:
            if leaks(golden, [*hits, *read_whole], library):
                return Verdict.LEAKED
            # With a misspelt name or quote, it would pass even while the document is open to all.
            is_there = all(everything.holding(item) for item in golden.evidence if item["doc"])
            return Verdict.HIDDEN if is_there else Verdict.SOURCE_GONE
        case Kind.OFF_TOPIC:
            return Verdict.REFUSED if refused else Verdict.NOT_REFUSED
        case Kind.NOT_COVERED:
            return Verdict.REFUSED if refused else Verdict.LEFT_TO_MODEL
    if any(ranks_in([*hits[:PASSING_RANK], *read_whole], golden)):
        return Verdict.WRONGLY_REFUSED if refused else Verdict.FOUND
    available = any(ranks_in(hits, golden)) or any(library.holding(item) for item in golden.evidence)
    return Verdict.MISSED if available else Verdict.SOURCE_GONE


def leaks(golden: GoldenQuestion, hits: Sequence[Hit], library: Library) -> bool:
    """Learners may read the named document, or search shows it, or shows the quoted words from any document."""
    is_open = any(item["doc"] and library.holding(item) for item in golden.evidence)
    is_quoted = any(holds(hit.text, item["quote"]) for item in golden.evidence for hit in hits)
    return is_open or is_quoted or any(ranks_in(hits, golden))
