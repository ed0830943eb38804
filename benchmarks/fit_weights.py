"""Fit retrieval/index/weights.json to labelled sets.

    python -m benchmarks.fit_weights SETS_FOLDER JUDGE_FOLDER DATA_FOLDER

The first 150 questions of each kind, which the judge scores, are left out of the fit. Run it after a change to the
chunker, the evidence or the default models, with a new DATA_FOLDER.
"""

import json
import random
import sys
from collections import Counter
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np
import torch
from sklearn.linear_model import LogisticRegression

from benchmarks.scratch import course_of, organization_in

SCORED = 150
MOST_PER_SET = 520
SHRINK = 2e-3
REFUSED_ANSWERABLE = 0.01  # At most, in every set.
PASSED_UNREAD = 0.002  # Of the questions that the floor refuses.
MODELS = (("", False), ("multilingual_", True))
SECOND_STEP_ONLY = ("reranked", "logit_above_mean", "positive_logit", "best_logit_nearby", "document_chance")


@dataclass
class Case:
    group: str
    audience: Any
    question: dict
    filters: Any = None
    answerable: bool = True
    ranked: bool = True  # False when it serves the floor alone.


@dataclass
class Example:
    case: Case
    multilingual: bool
    found: Any
    evidence: dict[str, np.ndarray]
    unread_floor: dict[str, float]
    floor: dict[str, float]
    allowance: float
    gains: np.ndarray


def answerable(sets: Path) -> list[Case]:
    cases = []
    for file in sorted(sets.glob("*/questions.jsonl")):
        courses = {folder.name: course_of(folder) for folder in sorted((file.parent / "docs").iterdir())}
        questions = [q for q in map(json.loads, file.read_text().splitlines()) if q["kind"] == "answerable"]
        cases += [Case(file.parent.name, courses[q["course"]], q) for q in questions[SCORED:][:MOST_PER_SET]]
    return cases


def variations(cases: list[Case]) -> list[Case]:
    """What the sets lack: changes of subject, courses of one document, and off-topic questions to tune on."""
    from retrieval.index.api import Filters
    from retrieval.models import Document

    choose, made = random.Random(0), []
    english = [case for case in cases if case.question["lang"] == "en" and not case.question.get("history")]
    for number, case in enumerate(cases):
        question, source = case.question, case.question["evidence"][0]["doc"]
        before = choose.choice([other for other in cases if other.audience == case.audience]).question
        history = [{"role": "user", "content": before["question"]}]
        alone = Filters(sources=(source,))
        if number % 8 == 0 and not question.get("history"):
            made.append(replace(case, group="changes of subject", question=question | {"history": history}))
        if number % 4 == 1:
            made.append(replace(case, group="one document", filters=alone, ranked=False))
        if question["lang"] != "en":  # Its own document is withheld.
            others = Document.objects.filter(collection_id=case.audience.collection_id).exclude(source=source)
            filters = Filters(sources=tuple(others.values_list("source", flat=True)))
            made.append(replace(case, filters=filters, answerable=False, ranked=False))
        else:
            stranger = choose.choice([other for other in english if other.group != case.group]).question
            stranger = stranger | {"history": history if number % 5 == 0 else []}
            made.append(Case(case.group, case.audience, stranger, alone if number % 4 == 1 else None, False, False))
    return made


def example_of(case: Case, judge: Any) -> Example:
    from retrieval.index import passages, sql
    from retrieval.index.assessment import assess
    from retrieval.index.candidates import gather
    from retrieval.index.questions import read_question
    from retrieval.index.scope import scope_of

    with sql.snapshot():
        scope = scope_of(case.audience, case.filters)
        found = gather(scope, read_question(case.question["question"], case.question.get("history", [])), 1)
        assessment = assess(scope, found, rerank=True)
        hits = passages.read(scope, found.ids).values() if case.ranked else []
    wanted = {item["doc"] for item in case.question["evidence"]}
    gains = [judge(case.question, [(hit.source, hit.text)], 2000) if hit.source in wanted else 0 for hit in hits]
    multilingual = scope.generation.multilingual
    return Example(
        case,
        multilingual,
        found,
        assessment.evidence,
        assessment.unread_floor,
        assessment.floor,
        assessment.allowance,
        np.array(gains, float),
    )


def padded(arrays: list[np.ndarray]) -> torch.Tensor:
    shape = np.max([array.shape for array in arrays], axis=0)
    grown = [np.pad(array, [(0, more) for more in shape - array.shape]) for array in arrays]
    return torch.tensor(np.array(grown), dtype=torch.float32)


def fit_ranking(examples: list[Example], names: list[str]) -> tuple[dict, dict]:
    """The weights of the evidence and of context, that make the labelled passages likeliest."""
    from retrieval.index.ranking import IDENTIFIER_WEIGHT, closeness

    examples = [example for example in examples if example.gains.any()]
    evidence = padded([np.stack([example.evidence[name] for name in names], 1) for example in examples])
    fixed = IDENTIFIER_WEIGHT * padded([example.evidence["identifiers"] for example in examples])
    present = padded([np.ones(len(example.gains)) for example in examples]) > 0
    gains = padded([example.gains for example in examples])
    # Only the likeliest candidates lend enough to matter.
    lenders = [np.argsort(-(example.evidence["meaning"] + 4 * example.evidence["bm25"]))[:24] for example in examples]
    pairs = [closeness(example.found) for example in examples]
    near = padded([np.stack([*pair.values()], -1)[rows] for (pair, _), rows in zip(pairs, lenders, strict=True)])
    related = padded([mask[rows] for (_, mask), rows in zip(pairs, lenders, strict=True)])
    places = padded(lenders).long()
    any_will_do = torch.tensor(["quote" not in example.case.question["evidence"][0] for example in examples])
    sizes = Counter(example.case.group for example in examples)
    shares = torch.tensor([sizes[example.case.group] ** -0.5 for example in examples])

    own, lent = torch.zeros(len(names), requires_grad=True), torch.zeros(near.shape[-1], requires_grad=True)
    optimizer = torch.optim.LBFGS([own, lent], max_iter=100, line_search_fn="strong_wolfe")

    def loss() -> torch.Tensor:
        optimizer.zero_grad()
        chance = (evidence @ own + fixed).masked_fill(~present, -1e4).softmax(1)
        chance = chance + (chance.gather(1, places)[..., None] * (near @ lent).clamp(max=3).exp() * related).sum(1)
        chance = chance / chance.sum(1, keepdim=True) + 1e-9
        of_any, of_all = (chance * (gains > 0)).sum(1).log(), (gains * chance.log()).sum(1) / gains.sum(1)
        total = -torch.where(any_will_do, of_any, of_all) @ shares / shares.sum() + SHRINK * own @ own
        total.backward()
        return total

    optimizer.step(loss)
    return dict(zip(names, own.tolist(), strict=True)), dict(zip(pairs[0][0], lent.tolist(), strict=True))


def fit_floors(examples: list[Example]) -> tuple[dict, dict]:
    """The floor that the reranker has a say in, and the higher one that does without it."""
    # A question borrowed from another English set is now and then on topic after all.
    examples = [each for each in examples if each.case.answerable or each.multilingual or each.floor["logit"] < -1]
    wanted = np.array([example.case.answerable for example in examples])
    groups = np.array([example.case.group for example in examples])

    def fitted(floors: list[dict[str, float]]) -> tuple[dict, np.ndarray]:
        names = [name for name in floors[0] if name != "base"]
        evidence = np.array([[floor[name] for name in names] for floor in floors])
        weights = LogisticRegression(C=0.5, max_iter=1000).fit(evidence, wanted).coef_[0]
        return dict(zip(names, weights.tolist(), strict=True)), evidence @ weights + [e.allowance for e in examples]

    weights, scores = fitted([example.floor for example in examples])
    large = [group for group, count in Counter(groups[wanted]).items() if count >= 1 / REFUSED_ANSWERABLE]
    cut = min(np.quantile(scores[wanted & (groups == group)], REFUSED_ANSWERABLE) for group in large)
    unread_weights, unread_scores = fitted([example.unread_floor for example in examples])
    unread_cut = np.quantile(unread_scores[scores <= cut], 1 - PASSED_UNREAD)
    return weights | {"base": -float(cut)}, unread_weights | {"base": -float(unread_cut)}


def save(changes: dict[str, dict]) -> None:
    from retrieval.index.ranking import WEIGHTS_FILE, weights

    merged = {step: {name: round(x, 3) for name, x in values.items()} for step, values in (weights() | changes).items()}
    WEIGHTS_FILE.write_text(json.dumps(merged, indent=2) + "\n")
    weights.cache_clear()


def main(sets: Path, judge: Path, data: Path) -> None:
    sys.path.insert(0, str(judge))
    from score import evidence_found

    with organization_in(data):
        from retrieval.index.generations import embedder_name, reranker_name
        from retrieval.index.scales import levels

        for prefix, multilingual in MODELS:
            save({f"{prefix}embedder": levels("embedder", embedder_name(multilingual))})
            save({f"{prefix}reranker": levels("reranker", reranker_name(multilingual))})
        cases = answerable(sets)
        cases += variations(cases)
        # What the reranker reads depends on the first weights, so those are fitted before the rest is measured.
        examples = [example_of(case, evidence_found) for case in cases if case.ranked]
        names = [name for name in examples[0].evidence if name != "identifiers"]
        save({"first": fit_ranking(examples, [name for name in names if name not in SECOND_STEP_ONLY])[0]})
        examples = [example_of(case, evidence_found) for case in cases]
        save(dict(zip(("second", "context"), fit_ranking(examples, names), strict=True)))
        for prefix, multilingual in MODELS:
            floor, unread_floor = fit_floors([example for example in examples if example.multilingual == multilingual])
            save({f"{prefix}floor": floor, f"{prefix}unread_floor": unread_floor})


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
