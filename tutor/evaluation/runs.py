"""A measurement of a golden set, question by question, as `evaluate` prints, saves and compares it."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from pathlib import Path
from typing import get_args

from pydantic import BaseModel, ValidationError

from retrieval.index.api import Stages
from tenants.problems import Problem
from tutor.courses.models import Course
from tutor.evaluation import metrics
from tutor.evaluation.models import PASSING, GoldenQuestion, Kind, Verdict
from tutor.evaluation.trials import any_learner, ranking_for, ranks_in, tried

STAGES: tuple[Stages, ...] = get_args(Stages)


class Attempt(BaseModel):
    """One answer by the whole tutor. What does not apply to its question, or was not judged, is None."""

    outcome: str
    citations: int
    valid_citations: int
    leaked: bool
    cites_evidence: bool
    correct: bool | None = None
    grounded: bool | None = None
    model_failed: bool = False
    passed: bool = False


class Result(BaseModel):
    key: str
    question: str
    kind: Kind
    language: str
    verdict: Verdict
    refused: bool
    ranks: dict[Stages, list[int | None]] = {}  # Only of an answerable question.
    attempts: list[Attempt] = []

    @property
    def passes(self) -> bool:
        return self.verdict in PASSING


class Agreement(BaseModel):
    """Of the judge with a labelled sample, on one criterion."""

    criterion: str
    cases: int
    share: float
    kappa: float


class Run(BaseModel):
    course: str
    setup: dict[str, str]
    results: list[Result]
    answered_by: str = ""
    agreement: list[Agreement] = []

    def of_kind(self, kind: Kind) -> list[Result]:
        return [result for result in self.results if result.kind == kind]

    @classmethod
    def load(cls, path: Path) -> "Run":
        try:
            return cls.model_validate_json(path.read_bytes())
        except ValidationError:
            raise Problem(f"{path} is not a run. Make one with evaluate --save.") from None


def measures(k: int) -> dict[str, Callable[[metrics.Ranks], float]]:
    return {
        **{f"recall@{n}": partial(metrics.recall, k=n) for n in sorted({1, min(3, k), k})},
        "MRR": metrics.reciprocal_rank,
        f"nDCG@{k}": partial(metrics.ndcg, k=k),
    }


def measured(course: Course, questions: Iterable[GoldenQuestion]) -> Iterator[Result]:
    audience = any_learner(course)
    for trial in tried(course, questions):
        golden, ranks = trial.golden, {}
        if golden.kind == Kind.ANSWERABLE:
            for stage in STAGES:
                is_known = stage == "full"
                ranks[stage] = trial.ranks if is_known else ranks_in(ranking_for(audience, golden, stage).hits, golden)
        yield Result(
            key=golden.key,
            question=golden.question,
            kind=Kind(golden.kind),
            language=golden.language,
            verdict=trial.verdict,
            refused=trial.refused,
            ranks=ranks,
        )
