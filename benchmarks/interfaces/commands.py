"""Runs every command."""

import io
import re
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cache, partial
from itertools import count
from pathlib import Path
from typing import Any

from django.apps import apps
from django.core.management import call_command, get_commands

from benchmarks.interfaces.timing import Cost, cost
from tenants.context import enter
from tests.cast import School
from tests.chat.asking import HANDBOOK, SYLLABUS
from tests.environment import SCRATCH
from tests.live import CHECKOUT, Instance
from tutor.courses.courses import create_course

GOLDEN_SET = "question,doc\nWhen is the final exam?,syllabus.md\nHow long is a pot dipped in glaze?,handbook.md\n"


def command_costs(school: School, wanted: str) -> Iterator[tuple[str, Cost]]:
    """These commit. One that works document by document, or question by question, gets the same ones in each school."""
    slug, folder, numbers = school.organization.slug, SCRATCH / school.organization.slug, count()
    (notes := folder / "notes").mkdir(parents=True)
    (notes / "handbook.md").write_text(HANDBOOK)
    (notes / "syllabus.md").write_text(SYLLABUS)
    (folder / "golden.csv").write_text(GOLDEN_SET)
    with enter(school.organization):
        fresh = [str(create_course("Fresh", by=school.instructor).id) for _ in range(2)]

    def with_notes(course_id: object) -> list[Any]:
        call_command("ingest", slug, course_id, notes, stdout=io.StringIO())
        return [slug, course_id]

    def backup() -> Path:
        call_command("backup", file := folder / f"{next(numbers)}.zip", stdout=io.StringIO())
        return file

    def restore(file: Path) -> Instance:
        instance = Instance(SCRATCH / f"{slug}-{next(numbers)}")
        instance.run("restore", file).check_returncode()
        return instance

    restored = cache(lambda: restore(backup()))

    arguments: dict[str, Callable[[], list[Any]]] = {
        "sign_in_link": lambda: [slug, school.learner.email],
        "set_domain": lambda: [slug, f"{slug}.example"],
        "create_operator": lambda: ["second@example.org"],
        "sync_stripe": list,
        "ingest": lambda: [slug, fresh[next(numbers) % 2], notes],
        "evaluate": lambda: [*with_notes(school.course.id), folder / "golden.csv"],
        "reindex": lambda: with_notes(fresh[0]),
        "backup": lambda: [folder / f"{next(numbers)}.zip"],
        "restore": lambda: [backup()],
        "create_org": lambda: [f"{slug}-{'abcdefgh'[next(numbers) % 8]}", "--owner=head@beside.example"],
        "serve": list,
        "demo": list,
        "prepare": list,
    }
    our_apps = {app.name for app in apps.get_app_configs() if (CHECKOUT / app.name.partition(".")[0]).is_dir()}
    ours = {name for name, app in get_commands().items() if app in our_apps}
    assert ours == arguments.keys(), "Give each new command its arguments here"

    @contextmanager
    def trial(name: str) -> Iterator[Callable[[], object]]:
        given = arguments[name]()
        # These two start servers on a folder of their own, whose queries are not counted.
        if name == "restore":
            yield partial(restore, *given)
        elif name == "serve":
            instance = restored()
            with ExitStack() as until_timed:
                yield partial(until_timed.enter_context, instance)
        else:
            yield partial(call_command, name, *given, stdout=io.StringIO())

    for name in arguments:
        if re.search(wanted, f"course-tutor {name}"):
            yield f"course-tutor {name}", cost(partial(trial, name), looks=1)
