"""Whether a course's new index may take over from the one that serves."""

from dataclasses import dataclass, field
from uuid import UUID

from retrieval.index.generations import generation_in
from retrieval.index.models import Generation
from tutor.courses.models import Course
from tutor.evaluation.models import PASSING, Verdict
from tutor.evaluation.trials import tried


@dataclass
class GoldenGate:
    """Pass it to `reindex`. It opens unless more questions get worse than better, or one begins to leak."""

    course: Course
    compared: int = 0
    better: list[str] = field(default_factory=list)
    worse: list[str] = field(default_factory=list)

    def __call__(self, collection_id: UUID) -> bool:
        serving = generation_in(collection_id, Generation.Role.SERVING)
        # A question that the bridge answers is answered by it afterwards too, so it says nothing of either index.
        trials = tried(self.course, list(self.course.golden_questions.all()))
        before = [trial for trial in trials if serving and trial.index_version == serving.name]
        after = tried(self.course, [trial.golden for trial in before], Generation.Role.SHADOW)
        pairs = [(old.verdict, new.verdict, new.golden.question) for old, new in zip(before, after, strict=True)]
        self.compared = len(pairs)
        self.better = [question for old, new, question in pairs if new in PASSING and old not in PASSING]
        self.worse = [question for old, new, question in pairs if old in PASSING and new not in PASSING]
        begins_to_leak = any(new == Verdict.LEAKED != old for old, new, _ in pairs)
        return len(self.worse) <= len(self.better) and not begins_to_leak
