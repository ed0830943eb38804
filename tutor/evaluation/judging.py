"""The small model as judge of an answer, and how far it can be trusted."""

from collections.abc import Sequence
from importlib.resources import files
from statistics import fmean

from pydantic import BaseModel
from sklearn.metrics import cohen_kappa_score

from tutor.evaluation.runs import Agreement
from tutor.llm import prompts
from tutor.llm.calls import Payer
from tutor.llm.completions import complete_as
from tutor.llm.messages import ModelFailure
from tutor.llm.prompts import tagged

CRITERIA = ("correct", "grounded")


class Case(BaseModel):
    question: str
    answer: str
    sources: list[str]
    reference: str = ""
    earlier: list[str] = []


class Grade(BaseModel):
    notes: str  # First, so that the model thinks before it decides.
    correct: bool
    grounded: bool


class LabelledCase(BaseModel):
    case: Case
    correct: bool
    grounded: bool


def grade(case: Case, payer: Payer) -> Grade | None:
    """None if the judge fails. Raises QuotaExceeded."""
    parts = [
        *(tagged("earlier", question) for question in case.earlier),
        tagged("question", case.question),
        *([tagged("reference", case.reference)] if case.reference else []),
        *(tagged("cited", source) for source in case.sources),
        tagged("answer", case.answer),
    ]
    rules = prompts.load("tutor.evaluation", "judge").text
    try:
        return complete_as(Grade, rules, "\n".join(parts), payer, small=True, max_tokens=400)
    except ModelFailure:
        return None


def labelled_sample() -> list[LabelledCase]:
    """Model-labelled, with six cases of each combination of correct and grounded."""
    lines = (files("tutor.evaluation") / "judge_sample.jsonl").read_text("utf-8").splitlines()
    return [LabelledCase.model_validate_json(line) for line in lines]


def agreement_on(sample: Sequence[LabelledCase], payer: Payer) -> list[Agreement]:
    graded = [(label, given) for label in sample if (given := grade(label.case, payer))]
    agreements = []
    for criterion in CRITERIA:
        labels, grades = ([getattr(pair[side], criterion) for pair in graded] for side in (0, 1))
        if len(set(labels)) == 2:  # Kappa has no value otherwise.
            share = fmean(label == given for label, given in zip(labels, grades, strict=True))
            kappa = cohen_kappa_score(labels, grades)
            agreements.append(Agreement(criterion=criterion, cases=len(graded), share=share, kappa=kappa))
    return agreements
