"""Search may not fall below these floors on the demo course. They lie a question or two under its figures."""

from statistics import fmean

from tests.documents import add_document
from tutor.evaluation import files, metrics
from tutor.evaluation.models import FAILING
from tutor.evaluation.trials import tried
from tutor.local import demo

LEAST_RECALL_AT_8 = {"development": 0.91, "held-out": 0.93}
LEAST_MRR = {"development": 0.86, "held-out": 0.78}
MOST_WRONGLY_REFUSED = {"development": 2, "held-out": 2}
MOST_NOT_REFUSED = 1


def test_the_demo_course_holds_its_golden_set(school):
    for path in sorted(demo.COURSE_FILES.glob("*.md")):
        add_document(school, path.name, path.read_bytes(), **demo.DETAILS.get(path.name, {}))
    with demo.GOLDEN_SET.open("rb") as file:
        trials = list(tried(school.course, files.read(file)))
    assert len(trials) >= 60
    assert not {"source_gone", "leaked"} & {trial.verdict for trial in trials}

    for split in ("development", "held-out"):
        asked = [trial for trial in trials if trial.golden.split == split]
        answerable = [trial for trial in asked if trial.golden.kind == "answerable"]
        failing = [f"{one.verdict}: {one.golden.question}" for one in asked if one.verdict in FAILING]
        assert fmean(metrics.recall(trial.ranks, 8) for trial in answerable) >= LEAST_RECALL_AT_8[split], failing
        assert fmean(metrics.reciprocal_rank(trial.ranks) for trial in answerable) >= LEAST_MRR[split], failing
        assert sum(trial.refused for trial in answerable) <= MOST_WRONGLY_REFUSED[split], failing
        assert sum(trial.verdict == "not_refused" for trial in asked) <= MOST_NOT_REFUSED, failing
