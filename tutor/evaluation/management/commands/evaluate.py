from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser
from tqdm import tqdm

from accounts.roles import first_owner
from retrieval.index.api import SearchFailed
from tenants.context import enter
from tenants.problems import Problem
from tutor.courses.access import instructor_seat_in
from tutor.courses.lookups import course_called, organization_called
from tutor.courses.models import Course
from tutor.evaluation import files, tables
from tutor.evaluation.comparisons import compare
from tutor.evaluation.models import GoldenQuestion, Split, Verdict
from tutor.evaluation.rehearsals import Rehearsal
from tutor.evaluation.report_cards import is_indexing, setup_of
from tutor.evaluation.runs import Run, measured
from tutor.evaluation.trials import DEPTH, PASSING_RANK
from tutor.llm.routes import routes

MOST_REPEATS = 20


class Command(BaseCommand):
    help = "Measure search on a golden set, or compare two runs. It fails on a leak, or a loss beyond chance."
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        add = parser.add_argument
        add("organization", nargs="?", help="its subdomain")
        add("course", nargs="?", help="its id or title")
        add("golden_set", nargs="?", type=Path, help="a JSONL or CSV file; by default the course's own questions")
        add("-k", "--k", type=int, default=PASSING_RANK, help=f"for recall and nDCG, up to {DEPTH}")
        add("--split", choices=Split.values, help="ask only this part of the set")
        add("--answers", action="store_true", help="also ask the whole tutor and judge it; this uses quota")
        add("--repeats", type=int, default=1, metavar="N", help="with --answers, ask each question N times")
        add("--save", type=Path, metavar="RUN", help="write each question's result to this JSON file")
        add("--against", type=Path, metavar="RUN", help="compare with this saved run")
        add(
            "--compare", type=Path, nargs=2, metavar=("BEFORE", "AFTER"), help="compare two saved runs, and ask nothing"
        )

    def handle(self, *args: Any, **options: Any) -> None:
        if not 1 <= options["k"] <= DEPTH:
            raise CommandError(f"-k must be from 1 to {DEPTH}.")
        if not 1 <= options["repeats"] <= (MOST_REPEATS if options["answers"] else 1):
            raise CommandError(f"--repeats needs --answers, and must be from 1 to {MOST_REPEATS}.")
        if bool(options["compare"]) == bool(options["course"]):
            raise CommandError("Name an organization and a course, or else two saved runs with --compare.")
        try:
            if options["compare"]:
                before, after = map(Run.load, options["compare"])
                self.compare(before, after, options["k"])
            else:
                with enter(organization_called(options["organization"])):
                    self.evaluate(course_called(options["course"]), options)
        except (Problem, SearchFailed, OSError) as error:
            raise CommandError(str(error)) from None

    def evaluate(self, course: Course, options: dict[str, Any]) -> None:
        questions = questions_for(course, options["golden_set"], options["split"])
        before = Run.load(options["against"]) if options["against"] else None
        if options["save"] and not options["save"].parent.is_dir():
            raise CommandError(f"The run cannot be saved, because {options['save'].parent} is not a folder.")
        if is_indexing(course):
            raise CommandError("This course's documents are still being indexed. Try again when they are ready.")
        results = list(measured(course, tqdm(questions, "Searching", unit="question", disable=None, leave=False)))
        run = Run(course=course.title, setup=setup_of(course), results=results)
        try:
            if options["answers"]:
                rehearse(course, questions, run, options["repeats"])
        finally:  # Answers cost money, so those that there are outlast a used-up quota or a Ctrl-C.
            self.stdout.write("\n\n".join(tables.run_report(run, options["k"])))
            if options["save"]:
                options["save"].write_text(run.model_dump_json(), encoding="utf-8")
        if before:
            self.stdout.write("")
            self.compare(before, run, options["k"])
        if any(one.verdict == Verdict.LEAKED or any(answer.leaked for answer in one.attempts) for one in results):
            raise CommandError("Learners can get at something that should stay hidden. The questions are named above.")

    def compare(self, before: Run, after: Run, k: int) -> None:
        comparison = compare(before, after, k)
        self.stdout.write("\n\n".join(tables.comparison_report(comparison)))
        if comparison.is_worse:
            raise CommandError("The later run is worse, by more than chance explains.")


def rehearse(course: Course, questions: list[GoldenQuestion], run: Run, repeats: int) -> None:
    rehearsal = Rehearsal(instructor_seat_in(first_owner(), course.id))
    run.answered_by = ", ".join(route.name for route in routes()) or "quote mode, with no judge"
    for golden, result in zip(tqdm(questions, "Asking", unit="question", disable=None), run.results, strict=True):
        result.attempts = [rehearsal.attempt(golden) for _ in range(repeats)]
    run.agreement = rehearsal.agreement()


def questions_for(course: Course, path: Path | None, split: str | None) -> list[GoldenQuestion]:
    if path:
        with path.open("rb") as file:
            questions = files.read(file)
    else:
        questions = list(course.golden_questions.order_by("created_at"))
    if not (chosen := [golden for golden in questions if split in (None, golden.split)]):
        raise CommandError(f"There are no {split or 'golden'} questions. Name a file, or add some on the report card.")
    return chosen
