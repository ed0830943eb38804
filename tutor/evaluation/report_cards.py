"""Rerun a course's golden questions whenever what they depend on has changed, and keep track of which got worse.

Nothing marks a course as changed: its `setup_of` simply differs from that of its latest check. So a lost job, a
restart with other models and a release time that passes are all caught by the same look.
"""

import logging
from collections import Counter, defaultdict
from dataclasses import dataclass
from datetime import timedelta
from importlib.resources import files

from django.conf import settings
from django.core.cache import cache
from django.db import transaction
from django.db.models import Count, Max, QuerySet
from django.utils import timezone

from retrieval.index.api import SearchFailed
from retrieval.index.generations import generation_in, reranker_name
from retrieval.index.models import Generation
from retrieval.models import UNFINISHED, IngestJob
from retrieval.revisions import revision_of
from tenants import chores
from tutor.courses.models import Course
from tutor.evaluation import tasks
from tutor.evaluation.models import FAILING, RESULT_FIELDS, Cause, Check, GoldenQuestion
from tutor.evaluation.trials import Trial, tried
from tutor.llm import prompts
from tutor.llm.aliases import EXPLANATION
from tutor.llm.routes import routes

logger = logging.getLogger(__name__)

DELAY = timedelta(seconds=20)
RETRY = timedelta(minutes=2)
LONGEST_CHECK_SECONDS = 600
CHECKS_KEPT = 30


@dataclass(frozen=True)
class ReportCard:
    checks: list[Check]  # Newest first.
    is_current: bool
    question_count: int
    worse: list[GoldenQuestion]
    failing: list[GoldenQuestion]  # Those that have not passed since they were labelled.

    @property
    def latest(self) -> Check | None:
        return self.checks[0] if self.checks else None


def report_card(course: Course) -> ReportCard:
    """Looking at one that is out of date asks for a check."""
    count = course.golden_questions.count()
    checks = list(course.checks.order_by("-id")) if count else []
    is_current = not count or bool(course.archived_at) or (bool(checks) and checks[0].setup == setup_of(course))
    if not is_current:
        chores.schedule(start_checks, timezone.now())
    failing = list(course.golden_questions.filter(verdict__in=FAILING).order_by("-worse_since", "created_at"))
    worse = [golden for golden in failing if golden.worse_since]
    return ReportCard(checks, is_current, count, worse, [golden for golden in failing if not golden.worse_since])


def setup_of(course: Course) -> dict[str, str]:
    serving = generation_in(course.collection_id, Generation.Role.SERVING)
    models = [reranker_name(bool(serving and serving.multilingual)), settings.SEARCH_DEVICE]
    questions = course.golden_questions.aggregate(count=Count("id"), latest=Max("updated_at"))
    return {
        Cause.DOCUMENTS: revision_of(course.collection_id),
        Cause.INDEX: serving.name if serving else "",
        Cause.MODELS: ", ".join(models + [route.name for route in routes()]),
        Cause.PROMPTS: prompts_version(),
        Cause.QUESTIONS: "{count}, {latest}".format(**questions),
    }


def prompts_version() -> str:
    names = sorted(file.name for file in (files("tutor.chat") / "prompts").iterdir() if file.name.endswith(".md"))
    return prompts.load("tutor.chat", *(name.removesuffix(".md") for name in names), aliases=EXPLANATION).version


def checked_courses() -> QuerySet[Course]:
    return Course.objects.filter(archived_at=None, id__in=GoldenQuestion.objects.values("course_id"))


def check_soon() -> None:
    # After the commit, so that uploads in open transactions do not queue up behind one chore's row.
    transaction.on_commit(lambda: chores.schedule(start_checks, timezone.now() + DELAY))


def start_checks() -> None:
    """The chore. It comes back on the hour for as long as the organization has golden questions."""
    courses = list(checked_courses())
    if courses:
        chores.schedule(start_checks, timezone.now().replace(minute=0, second=0, microsecond=0) + timedelta(hours=1))
    for course in courses:
        if changes_to(course, setup_of(course)):
            tasks.check_course.delay(str(course.id))


def changes_to(course: Course, setup: dict[str, str]) -> list[str]:
    latest = course.checks.order_by("id").last()
    return [cause for cause in setup if setup[cause] != latest.setup.get(cause)] if latest else [Cause.QUESTIONS]


def is_indexing(course: Course) -> bool:
    jobs = IngestJob.objects.filter(status__in=UNFINISHED)
    return jobs.filter(version__document__collection_id=course.collection_id).exists()


def check_if_changed(course: Course) -> None:
    """Waits for uploads to end, so that a hundred files cause one check and a half-built index is not judged."""
    lock = f"checking:{course.id}"
    if is_indexing(course) or not cache.add(lock, True, LONGEST_CHECK_SECONDS):
        check_soon()
        return
    try:
        setup = setup_of(course)
        if causes := changes_to(course, setup):
            record(course, setup, causes, list(tried(course, list(course.golden_questions.all()))))
    except SearchFailed:
        logger.warning("Search failed during a check of course %s, which will be tried again", course.id)
        chores.schedule(start_checks, timezone.now() + RETRY)
    finally:
        cache.delete(lock)


@transaction.atomic
def record(course: Course, setup: dict[str, str], causes: list[str], trials: list[Trial]) -> None:
    if not Course.objects.select_for_update(no_key=True).filter(id=course.id).exists():
        return
    if setup != setup_of(course):  # The trials saw two states of the course, and are true of neither.
        check_soon()
        return
    verdicts: dict[str, Counter[str]] = defaultdict(Counter)
    for trial in trials:
        golden, passed_before = trial.golden, trial.golden.passes
        golden.verdict, golden.rank = trial.verdict, trial.rank
        if not golden.fails:
            golden.worse_since, golden.worse_after = None, []
        elif passed_before:
            golden.worse_since = timezone.now()
            golden.worse_after = [cause for cause in causes if cause != Cause.QUESTIONS]
        verdicts[golden.kind][trial.verdict] += 1
    GoldenQuestion.objects.bulk_update([trial.golden for trial in trials], RESULT_FIELDS, batch_size=100)
    Check.objects.create(course=course, setup=setup, causes=causes, verdicts=verdicts)
    course.checks.filter(id__in=course.checks.order_by("-id").values("id")[CHECKS_KEPT:]).delete()
