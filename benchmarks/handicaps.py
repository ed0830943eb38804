"""What is lost by shedding, a misspelt word or a change of subject, and whether the relevance floor holds.

python -m benchmarks.handicaps SETS JUDGE
"""

import random
import re
import sys
from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from statistics import mean
from typing import Any

from benchmarks.bench import show
from benchmarks.fit_weights import SCORED
from benchmarks.scratch import course_of, organization_in
from tests.environment import DATA_DIR

KEYBOARD = "qwertyuiop asdfghjkl zxcvbnm"

Labelled = dict[str, Any]


def misspelt(question: str) -> str:
    """One word, more often a long one, has a letter left out, added, swapped or mistyped. Each run is the same."""
    words, dice = list(re.finditer(r"\b[A-Za-z][a-z]{4,}\b", question)), random.Random(question)
    if not words:
        return question
    [word] = dice.choices(words, [len(word[0]) ** 2 for word in words])
    at = dice.randrange(word.start(), word.end() - 1)
    one, two = question[at : at + 2]
    key = KEYBOARD.index(one.lower())
    beside = dice.choice((KEYBOARD[key - 1 : key] + KEYBOARD[key + 1 : key + 2]).strip())
    return question[:at] + dice.choice([one, one + beside + two, two + one, beside + two]) + question[at + 2 :]


def after_another(asked: Labelled, answerable: list[Labelled]) -> Labelled:
    others = [each["question"] for each in answerable if each["course"] == asked["course"] and each is not asked]
    earlier = random.Random(asked["question"]).sample(others, min(len(others), 1))
    return asked | {"history": [{"role": "user", "content": question} for question in earlier]}


def rows_for(folder: Path) -> Iterator[list[object]]:
    from score import evidence_found, questions_of

    from retrieval.index.api import search

    audience = cache(lambda course: course_of(folder / "docs" / course))
    answerable, off_topic = (questions_of(folder, kind, SCORED) for kind in ("answerable", "off-topic"))

    def figures(*, rerank: bool = True, put: Callable[[Labelled], Labelled] = dict) -> list[float | None]:
        answers, strays = (
            [
                search(audience(q["course"]), q["question"], history=q.get("history", []), top_k=20, rerank=rerank)
                for q in map(put, asked)
            ]
            for asked in (answerable, off_topic)
        )
        texts = ([(hit.source, hit.text) for hit in ranking.hits] for ranking in answers)
        found = mean(evidence_found(question, hits, 2000) for question, hits in zip(answerable, texts, strict=True))
        return [found, *(mean(float(not one.relevant) for one in each) if each else None for each in (answers, strays))]

    yield [folder.name, "none", *figures()]
    yield [folder.name, "shed", *figures(rerank=False)]
    yield [folder.name, "misspelt", *figures(put=lambda q: q | {"question": misspelt(q["question"])})]
    if off_topic:
        yield [folder.name, "mid-conversation", *figures(put=lambda q: after_another(q, answerable))]


def main(sets: Path, judge: Path) -> None:
    sys.path.insert(0, str(judge))
    with organization_in(DATA_DIR):
        rows = [row for file in sorted(sets.glob("*/questions.jsonl")) for row in rows_for(file.parent)]
    show("Handicaps", ["set", "handicap", "found_2000", "answerable refused", "off-topic refused"], rows, digits=3)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
