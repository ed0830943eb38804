"""Whether two runs differ by more than chance, on the questions that both asked."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import stats

from tenants.problems import Problem
from tutor.evaluation.models import Kind
from tutor.evaluation.runs import Result, Run, measures

SIGNIFICANCE = 0.05
RESAMPLES = 10_000


@dataclass(frozen=True)
class Flips:
    """The questions that passed in one run and failed in the other."""

    name: str
    count: int
    better: list[str]
    worse: list[str]

    @property
    def p_value(self) -> float:
        """McNemar's exact test: if the runs are as good, a flip is as likely to go either way."""
        flips = len(self.better) + len(self.worse)
        return float(stats.binomtest(len(self.worse), flips).pvalue) if flips else 1.0

    @property
    def is_worse(self) -> bool:
        return len(self.worse) > len(self.better) and self.p_value < SIGNIFICANCE


@dataclass(frozen=True)
class Shift:
    """The mean of a metric in both runs, with the 95% interval of their difference."""

    name: str
    before: float
    after: float
    low: float
    high: float


@dataclass(frozen=True)
class Comparison:
    flips: list[Flips]
    shifts: list[Shift]
    unpaired: int

    @property
    def is_worse(self) -> bool:
        return any(flips.is_worse for flips in self.flips)


def compare(before: Run, after: Run, k: int) -> Comparison:
    earlier = {(result.key, result.kind): result for result in before.results}
    pairs = [(earlier[new.key, new.kind], new) for new in after.results if (new.key, new.kind) in earlier]
    if not pairs:
        raise Problem("The two runs have no question in common, so they cannot be compared.")
    flips = [flips_in("checks", [(new.question, old.passes, new.passes) for old, new in pairs])]
    # More repeats are harder to pass, so only equal numbers of them are comparable.
    if answered := [(old, new) for old, new in pairs if 0 < len(old.attempts) == len(new.attempts)]:
        flips.append(flips_in("answers", [(new.question, always(old), always(new)) for old, new in answered]))
    ranks = [(old.ranks["full"], new.ranks["full"]) for old, new in pairs if new.kind == Kind.ANSWERABLE]
    shifts = [
        shift_in(name, [measure(old) for old, _ in ranks], [measure(new) for _, new in ranks])
        for name, measure in measures(k).items()
        if len(ranks) > 1
    ]
    return Comparison(flips, shifts, len(before.results) + len(after.results) - 2 * len(pairs))


def always(result: Result) -> bool:
    return all(attempt.passed for attempt in result.attempts)


def flips_in(name: str, outcomes: Sequence[tuple[str, bool, bool]]) -> Flips:
    better = [question for question, old, new in outcomes if new and not old]
    return Flips(name, len(outcomes), better, [question for question, old, new in outcomes if old and not new])


def shift_in(name: str, before: Sequence[float], after: Sequence[float]) -> Shift:
    """A paired bootstrap: questions are drawn again, each with both of its scores."""
    differences = np.subtract(after, before)
    drawn = stats.bootstrap((differences,), np.mean, n_resamples=RESAMPLES, batch=500, method="percentile", rng=0)
    return Shift(name, float(np.mean(before)), float(np.mean(after)), *map(float, drawn.confidence_interval))
