"""Both error rates of the assignment matcher.

    python -m benchmarks.hints FOLDER [--review-questions SETS/textbook/questions.jsonl] [--show]

The questions in `assignments/` were written and labelled by a model. With a textbook's review questions, every other
one of a chapter makes an assignment, and the rest are asked as innocent questions on the same topic.
"""

import argparse
import json
from collections import defaultdict
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from uuid import uuid4

from tabulate import tabulate

from benchmarks.scratch import organization_in

HERE = Path(__file__).parent
FOLDERS = [HERE / "assignments", HERE.parent / "tutor/local/demo_course"]
Trial = tuple[str, list[Any], str, bool]  # Its row in the table, the problems, a question, and whether it is one.


def rows_of(path: Path) -> list[dict[str, Any]]:
    return [json.loads(line) for line in path.read_text().splitlines()]


def labelled() -> Iterator[Trial]:
    from retrieval.readers.api import read
    from tutor.teaching.problems import problems_in

    rows, problems = rows_of(FOLDERS[0] / "questions.jsonl"), {}
    for name, split in dict.fromkeys((row["assignment"], row["split"]) for row in rows):
        problems[name] = problems_in(read(next(each / name for each in FOLDERS if (each / name).exists()), name))
        yield from ((f"{split}, pasted", problems[name], each.body, True) for each in problems[name] if each.number)
    for row in rows:
        kind = "paraphrased" if row["problem"] else "innocent"
        yield f"{row['split']}, {kind}", problems[row["assignment"]], row["question"], bool(row["problem"])


def from_a_textbook(path: Path) -> Iterator[Trial]:
    from tutor.teaching.problems import GradedProblem

    chapters = defaultdict(list)
    for row in sorted(rows_of(path), key=lambda row: row["id"]):
        if row["kind"] == "answerable":
            chapters[row["id"].partition(".")[0]].append(row["question"])
    for questions in chapters.values():
        problems = [GradedProblem(str(number), "", text) for number, text in enumerate(questions[::2], 1)]
        yield from (("textbook, pasted", problems, question, True) for question in questions[::2])
        yield from (("textbook, innocent", problems, question, False) for question in questions[1::2])


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.hints", description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path, help="for the embedded database")
    parser.add_argument("--review-questions", type=Path)
    parser.add_argument("--show", action="store_true", help="print each error")
    options = parser.parse_args()
    with organization_in(options.folder) as organization:
        from retrieval.audience import Audience
        from tutor.teaching.matching import match
        from tutor.teaching.plans import Plan
        from tutor.teaching.problems import Assignment

        plan, errors = Plan(Audience(organization.id, uuid4()), "", "", "", [], []), defaultdict(list)
        more = from_a_textbook(options.review_questions) if options.review_questions else []
        for row, problems, question, is_a_problem in [*labelled(), *more]:
            assignment = Assignment(uuid4(), uuid4(), "Assignment", None)
            vars(assignment)["problems"] = problems
            errors[row].append(bool(match(plan, [assignment], question)) != is_a_problem)
            if options.show and errors[row][-1]:
                print(f"{row}: {question}")
    table = [(row, len(each), sum(each), f"{sum(each) / len(each):.0%}") for row, each in sorted(errors.items())]
    print(tabulate(table, ["Questions", "Asked", "Errors", "Rate"], "github"))


if __name__ == "__main__":
    main()
