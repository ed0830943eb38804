"""How much of the labelled evidence quote mode quotes, and in how few characters.

    python -m benchmarks.quotes JUDGE_FOLDER DATA_FOLDER SET_FOLDER... [--tuning]

It scores the first 150 answerable questions of each set or, with --tuning, the 400 after them. DATA_FOLDER keeps the
index and the search results, so a second run measures only the choice of sentences. Use a new one when search changes.
"""

import argparse
import json
import pickle
import sys
import time
from collections.abc import Callable
from pathlib import Path
from statistics import mean
from typing import Any

from benchmarks.bench import show
from benchmarks.scratch import course_of, organization_in

SCORED, TUNED = 150, 400
ALL_LETTERS = 100_000
HEADERS = [
    "set",
    "questions",
    "evidence quoted",
    "answer has some",
    "first quote has some",
    "characters",
    "quotes",
    "CPU ms",
]


def searched(folder: Path, data: Path, *, tuning: bool) -> list[tuple[dict, Any, Any]]:
    """Each question with its audience and its ranking."""
    from retrieval.index.api import search
    from tutor.chat.questions import PASSAGES

    saved = data / f"{folder.name}-{'tuning' if tuning else 'scored'}.pickle"
    if not saved.exists():
        courses = {course.name: course_of(course) for course in sorted((folder / "docs").iterdir())}
        lines = (folder / "questions.jsonl").read_text().splitlines()
        questions = [question for question in map(json.loads, lines) if question["kind"] == "answerable"]
        cases = []
        for question in questions[SCORED:][:TUNED] if tuning else questions[:SCORED]:
            audience, history = courses[question["course"]], question.get("history", [])
            cases.append((question, audience, search(audience, question["question"], history=history, top_k=PASSAGES)))
        saved.write_bytes(pickle.dumps(cases))
    return pickle.loads(saved.read_bytes())


def measured(question: dict, audience: Any, ranking: Any, judge: Callable[..., float]) -> list[float]:
    from tutor.chat.quoting import best_sentences

    started = time.process_time()
    runs = best_sentences(audience, ranking.query, ranking.hits).runs if ranking.hits else []
    seconds = time.process_time() - started
    quotes = [(run[0].hit.source, " ".join(span.text for span in run)) for run in runs]
    found, first = (judge(question, some, ALL_LETTERS) for some in (quotes, quotes[:1]))
    return [found, found > 0, first > 0, sum(len(text) for _, text in quotes), len(quotes), 1000 * seconds]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("judge", type=Path)
    parser.add_argument("data", type=Path)
    parser.add_argument("sets", type=Path, nargs="+")
    parser.add_argument("--tuning", action="store_true")
    options = parser.parse_args()
    sys.path.insert(0, str(options.judge))
    from score import evidence_found

    rows = []
    with organization_in(options.data):
        for folder in options.sets:
            cases = searched(folder, options.data, tuning=options.tuning)
            measured(*cases[0], evidence_found)  # Loads the model.
            figures = [measured(*case, evidence_found) for case in cases]
            rows.append([folder.name, len(cases), *map(mean, zip(*figures, strict=True))])
    show("Quote mode", HEADERS, rows)


if __name__ == "__main__":
    main()
