"""Search may not fall below these floors on the demo course. docs/evaluation.md says how they were set."""

from statistics import fmean

from tests.documents import add_document
from tests.evaluation.pottery import command
from tutor.evaluation import metrics
from tutor.evaluation.runs import Run
from tutor.local import demo

LEAST_RECALL_AT_8 = 0.9
LEAST_MRR = 0.75
MOST_WRONGLY_REFUSED = 2
MOST_NOT_REFUSED = 1


def test_the_demo_course_holds_its_golden_set(school, tmp_path):
    for path in sorted(demo.COURSE_FILES.glob("*.md")):
        add_document(school, path.name, path.read_bytes(), **demo.DETAILS.get(path.name, {}))
    printed = command("evaluate", "north", "Pottery 101", demo.GOLDEN_SET, "--save", tmp_path / "run.json")
    print(printed)
    run = Run.load(tmp_path / "run.json")
    with demo.GOLDEN_SET.open("rb") as file:
        splits = {golden.key: golden.split for golden in demo.files.read(file)}
    assert len(run.results) >= 60
    assert "source_gone" not in {result.verdict for result in run.results}, printed
    assert {result.verdict for result in run.of_kind("leak")} == {"hidden"}, printed

    for split in ("development", "held-out"):
        answerable = [result for result in run.of_kind("answerable") if splits[result.key] == split]
        off_topic = [result for result in run.of_kind("off-topic") if splits[result.key] == split]
        ranks = [result.ranks["full"] for result in answerable]
        print(
            split,
            fmean(metrics.recall(one, 8) for one in ranks),
            fmean(map(metrics.reciprocal_rank, ranks)),
            sum(result.refused for result in answerable),
        )
        assert fmean(metrics.recall(one, 8) for one in ranks) >= LEAST_RECALL_AT_8, printed
        assert fmean(map(metrics.reciprocal_rank, ranks)) >= LEAST_MRR, printed
        assert sum(result.refused for result in answerable) <= MOST_WRONGLY_REFUSED, printed
        assert sum(not result.refused for result in off_topic) <= MOST_NOT_REFUSED, printed
