"""Search and indexing times, as ratios to the peers. Each system has the machine to itself in turn."""

from types import SimpleNamespace
from typing import Any

from benchmarks.bench import Bench, show
from benchmarks.peers import PEERS, score_peer

FIGURES = {"search_p50_ms": "median search, ms", "search_p95_ms": "search p95, ms", "index_s": "indexing, s"}


def without_refusals(product: Any) -> SimpleNamespace:
    """The judge then only indexes and searches."""
    return SimpleNamespace(index=product.index, search=product.search)


def measure(bench: Bench) -> None:
    folder, limit = bench.timed_set, bench.options.timed
    peers = [score_peer(bench, words, [folder], limit)[folder.name] for words in PEERS.values()]
    ours = bench.judge.score(without_refusals(bench.organization()), folder, limit)
    rows = [
        [label, ours[figure], *(peer[figure] for peer in peers), *(peer[figure] / ours[figure] for peer in peers)]
        for figure, label in FIGURES.items()
    ]
    show(
        f"Speed on {folder.name}",
        ["", "Course Tutor", *PEERS, *(f"times faster than the {name}" for name in PEERS)],
        rows,
        f"{ours['questions']} questions, each asked once. Only Course Tutor is timed through HTTP.",
        digits=1,
    )
