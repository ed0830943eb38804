"""Fit tutor/chat/quote_weights.json to the questions that benchmarks.quotes does not score.

python -m benchmarks.fit_quotes JUDGE_FOLDER DATA_FOLDER SET_FOLDER...
"""

import json
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax

from benchmarks.quotes import ALL_LETTERS, searched
from benchmarks.scratch import organization_in

SHRINK = 2e-4


def fitted(examples: list[tuple[dict[str, np.ndarray], np.ndarray]]) -> dict[str, float]:
    """The weights under which the sentences that hold the evidence are likeliest."""
    names = list(examples[0][0])
    cases = [(np.stack([signs[name] for name in names], 1), gains / gains.sum()) for signs, gains in examples]

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        total, slope = 0.0, np.zeros_like(weights)
        for signs, wanted in cases:
            chances = log_softmax(signs @ weights)
            total, slope = total - wanted @ chances, slope + (np.exp(chances) - wanted) @ signs
        return total / len(cases) + SHRINK * weights @ weights, slope / len(cases) + 2 * SHRINK * weights

    best = minimize(loss, np.zeros(len(names)), jac=True, method="L-BFGS-B").x
    return dict(zip(names, best.round(3).tolist(), strict=True))


def fit(cases: list[tuple[dict, Any, Any]], judge: Callable[..., float], relevance: Callable[..., list[float]]) -> None:
    from tutor.chat.lines import lines_of
    from tutor.chat.quote_ranking import WEIGHTS_FILE, candidates, cheap_signs, weights, with_logits

    def save(steps: dict[str, dict[str, float]]) -> None:
        WEIGHTS_FILE.write_text(json.dumps(steps, indent=2) + "\n")
        weights.cache_clear()

    examples = []
    for question, audience, ranking in cases:
        places = candidates(ranking.query, ranking.hits, lines_of(ranking.hits, across_pages=True))
        gains = np.array([judge(question, [(line[at].hit.source, line[at].text)], ALL_LETTERS) for line, at in places])
        if gains.any():
            read = partial(relevance, audience, ranking.query)
            examples.append((cheap_signs(ranking.query, places), gains, places, read))
    first = fitted([example[:2] for example in examples])
    save({"first": first})
    second = fitted([(with_logits(signs, places, read)[0], gains) for signs, gains, places, read in examples])
    save({"first": first, "second": second})


def main(judge: Path, data: Path, *sets: Path) -> None:
    sys.path.insert(0, str(judge))
    from score import evidence_found

    with organization_in(data):
        from retrieval.index.api import relevance

        fit([case for folder in sets for case in searched(folder, data, tuning=True)], evidence_found, relevance)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
