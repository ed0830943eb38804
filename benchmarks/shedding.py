"""Whether the relevance floor holds when reranking is shed.

python -m benchmarks.shedding SET ...
"""

import json
import sys
from functools import cache
from pathlib import Path
from statistics import mean

from benchmarks.bench import show
from benchmarks.scratch import course_of, organization_in
from tests.environment import DATA_DIR

EACH_KIND = 100


def rows_for(folder: Path) -> list[list[object]]:
    from retrieval.index.api import search

    audience = cache(lambda course: course_of(folder / "docs" / course))
    questions = [json.loads(line) for line in (folder / "questions.jsonl").read_text().splitlines()]
    rows: list[list[object]] = []
    for kind in ("answerable", "off-topic"):
        if asked := [one for one in questions if one["kind"] == kind][:EACH_KIND]:
            refused = (
                mean(not search(audience(one["course"]), one["question"], rerank=rerank).relevant for one in asked)
                for rerank in (True, False)
            )
            rows.append([folder.name, kind, len(asked), *refused])
    return rows


if __name__ == "__main__":
    with organization_in(DATA_DIR):
        table = [row for folder in sys.argv[1:] for row in rows_for(Path(folder))]
    show("Refused", ["set", "kind", "questions", "reranked", "shed"], table, digits=2)
