"""Ranking metrics of one question. `ranks` has, for each piece of its evidence, the first place that holds it."""

from collections.abc import Sequence
from math import log2

Ranks = Sequence[int | None]


def recall(ranks: Ranks, k: int) -> float:
    """The share of the evidence in the first k: [1, 12, None] gives 1/3 at k=8."""
    return sum(rank <= k for rank in filter(None, ranks)) / len(ranks)


def reciprocal_rank(ranks: Ranks) -> float:
    return max((1 / rank for rank in filter(None, ranks)), default=0.0)


def ndcg(ranks: Ranks, k: int) -> float:
    """Each piece of evidence gains once. Pieces in one passage take the places after it, so 1 is still the best."""
    place, gain = 0, 0.0
    for rank in sorted(filter(None, ranks)):
        place = max(rank, place + 1)
        gain += 1 / log2(place + 1) if place <= k else 0
    return gain / sum(1 / log2(place + 1) for place in range(1, min(len(ranks), k) + 1))
