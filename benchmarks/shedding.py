"""What is lost when reranking is shed, and whether the relevance floor holds.

python -m benchmarks.shedding SETS JUDGE
"""

import sys
from functools import cache
from pathlib import Path
from statistics import mean

from benchmarks.bench import show
from benchmarks.fit_weights import SCORED
from benchmarks.scratch import course_of, organization_in
from tests.environment import DATA_DIR

MEASURES = ("found_2000", "answerable refused", "off-topic refused")


def row_for(folder: Path) -> list[object]:
    from score import evidence_found, questions_of

    from retrieval.index.api import search

    audience = cache(lambda course: course_of(folder / "docs" / course))
    answerable, off_topic = (questions_of(folder, kind, SCORED) for kind in ("answerable", "off-topic"))

    def figures(*, rerank: bool) -> list[float | None]:
        answers, strays = (
            [
                search(audience(q["course"]), q["question"], history=q.get("history", []), top_k=20, rerank=rerank)
                for q in asked
            ]
            for asked in (answerable, off_topic)
        )
        texts = ([(hit.source, hit.text) for hit in ranking.hits] for ranking in answers)
        found = mean(evidence_found(question, hits, 2000) for question, hits in zip(answerable, texts, strict=True))
        return [found, *(mean(float(not one.relevant) for one in each) if each else None for each in (answers, strays))]

    pairs = zip(figures(rerank=True), figures(rerank=False), strict=True)
    return [folder.name, *(figure for pair in pairs for figure in pair)]


def main(sets: Path, judge: Path) -> None:
    sys.path.insert(0, str(judge))
    with organization_in(DATA_DIR):
        rows = [row_for(file.parent) for file in sorted(sets.glob("*/questions.jsonl"))]
    show("Shedding", ["set", *(name for measure in MEASURES for name in (measure, "shed"))], rows, digits=3)


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
