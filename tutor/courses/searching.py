from typing import Any

from retrieval.audience import Audience
from retrieval.index.api import Ranking, SearchFailed, search
from tenants.metrics import SEARCHES
from tenants.problems import Problem
from tutor.site import admission


class SearchUnavailable(Problem):
    status = 503
    code = "search_failed"
    retry_after = 5


def search_in_turn(audience: Audience, query: str, **options: Any) -> Ranking:
    """`search`, for someone who is waiting for the result. After a long wait for a turn, it is not reranked."""
    rerank = not admission.is_late()
    try:
        ranking = search(audience, query, rerank=rerank, **options)
    except SearchFailed as failure:
        SEARCHES.add("failed")
        raise SearchUnavailable(str(failure)) from failure
    SEARCHES.add("reranked" if rerank else "shed")
    return ranking
