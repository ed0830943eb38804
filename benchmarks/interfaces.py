"""Every page, endpoint and command, on a small and on a large organization. It fails if a query count grows.

    python -m benchmarks.interfaces

It walks the URL patterns, so a new route is timed without being named here. Calls skip the web server, and each
is rolled back. Every write is sent the same plain body; those that refuse it are listed, not timed.
"""

# ruff: noqa: E402
import io
import os
import re
import statistics
import sys
import time
from collections.abc import Callable
from datetime import timedelta
from functools import partial
from typing import Any

from tests.environment import DATA_DIR

os.environ["DJANGO_SETTINGS_MODULE"] = "tutor.site.settings"

import django

django.setup()

from django.core.management import call_command
from django.db import connection, transaction
from django.utils import timezone

from accounts.keys import create_key
from benchmarks import insights
from benchmarks.bench import show
from billing.ledger.models import Entry
from tenants.context import enter
from tenants.models import Organization
from tests.cast import School, populate
from tests.chat.asking import Asker
from tests.documents import add_document
from tests.live import CHECKOUT
from tests.scenarios.belongings import BEARER_PARAMETERS, belongings_of
from tests.scenarios.test_outsiders import Route, call, routes
from tutor.chat.models import Conversation
from tutor.courses.access import instructor_seat_in
from tutor.courses.courses import create_course
from tutor.courses.groups import create_group
from tutor.courses.models import Enrolment
from tutor.evaluation.golden import add_golden_question
from tutor.local import postgres, valkey
from tutor.people.invitations import invite
from tutor.people.rosters import Person
from tutor.site.celery import app as celery_app

MESSAGES = 20_000
EACH = {"small": 2, "large": 60}
LOOKS, LONG_MS = 3, 500
# These handle every document or row in turn, or delete whatever hangs on one. Their counts are shown, and may grow.
BULK = re.compile(r"/export$|/copies$|^DELETE .*(?:course_id|doc_id)>$|document_id>/delete$|evaluate$|reindex$")
Cost = tuple[float, int]


def furnish(school: School, count: int, values: dict[str, Any]) -> None:
    """`count` more of everything that a page lists."""
    seat, ask = instructor_seat_in(school.instructor, school.course.id), Asker(school)
    invite(seat, [Person(f"invited-{number}@north.example") for number in range(count)], "learner")
    for number in range(count):
        Enrolment.objects.create(course=create_course(f"Course {number}", by=school.instructor), member=school.learner)
        add_document(school, f"shelf-{number}.md", f"Shelf {number} holds the pots that are called batch {number}.")
        create_group(seat, f"Group {number}")
        create_key(school.learner, f"Key {number}")
        add_golden_question(seat, f"Who won match {number}?", kind="not-covered")
        Conversation.objects.create(course=school.course, member=school.learner, title=f"Chat {number}")
        ask(f"Which pots does shelf {number} hold?", conversation_id=values["conversation_id"])
    call = {"group_id": school.course.id, "course_id": school.course.id, "member_id": school.learner.id}
    moments = (timezone.now() - timedelta(minutes=5 * number) for number in range(count**2 * 5))
    Entry.objects.bulk_create(Entry(**call, is_question=True, outcome="settled", created_at=at) for at in moments)


def cost(work: Callable[[], bool], looks: int = LOOKS) -> Cost | None:
    """The median in ms and the last number of queries, after one run to fill the caches. None if it was refused."""
    times: list[float] = []
    queries: list[str] = []

    def counted(execute: Any, statement: str, *rest: Any) -> Any:
        queries.append(statement)
        return execute(statement, *rest)

    while len(times) <= looks and sum(times) < LONG_MS:
        queries.clear()
        with transaction.atomic(), connection.execute_wrapper(counted):
            started = time.perf_counter()
            worked = work()
            times.append(1000 * (time.perf_counter() - started))
            transaction.set_rollback(True)
        if not worked:
            return None
    return statistics.median(times[1:] or times), sum(not each.startswith("SET search_path") for each in queries)


def route_costs(school: School, values: dict[str, Any]) -> dict[str, Cost | None]:
    people = [(school.client(member), school.api(member)) for member in (school.owner, school.learner)]

    def works(client: Any, route: Route, method: str) -> bool:
        cookies = client.cookies.output(attrs=[], header="", sep=";")
        status, _ = call(client, route, method, values)
        client.cookies.load(cookies)  # It may have been signed out.
        return status < 400

    def first_allowed(route: Route, method: str) -> Cost | None:
        return next(filter(None, (cost(partial(works, each[route.is_api], route, method)) for each in people)), None)

    walked = [route for route in routes() if not route.parameters & BEARER_PARAMETERS]
    return {
        f"{method.upper()} {route.pattern}": first_allowed(route, method)
        for wanted in ("get", "post", "put", "patch", "delete")
        for route in walked
        for method in route.methods
        if method == wanted
    }


def command_costs(school: School) -> dict[str, Cost | None]:
    slug, course = school.organization.slug, str(school.course.id)
    commands = [
        ["sign_in_link", slug, school.learner.email],
        ["set_domain", slug, f"{slug}.example"],
        ["evaluate", slug, course, CHECKOUT / "tutor" / "local" / "demo_golden.jsonl"],
        ["reindex", slug, course],
        ["create_org", f"beside-{slug}", "--owner=head@beside.example"],
    ]

    def works(command: list[Any]) -> bool:
        call_command(*command, stdout=io.StringIO())
        return True

    return {f"course-tutor {command[0]}": cost(partial(works, command), looks=1) for command in commands}


def costs(size: str) -> dict[str, Cost | None]:
    school = populate(Organization.objects.create(slug=size, name=size))
    with enter(school.organization):
        values = belongings_of(school)
        furnish(school, EACH[size], values)
        if size == "large":
            insights.fill(school, MESSAGES)
        return route_costs(school, values) | command_costs(school)


def main() -> None:
    celery_app.conf.update(CELERY_TASK_ALWAYS_EAGER=True)
    with postgres.running(DATA_DIR, durable=False), valkey.running(DATA_DIR):
        call_command("migrate_schemas", shared=True, verbosity=0)
        small, large = costs("small"), costs("large")
        connection.close()
        connection.close_pool()
    timed = {name: (few, many) for name in small if (few := small[name]) and (many := large[name])}
    rows = sorted(
        ([name, few[0], many[0], few[1], many[1]] for name, (few, many) in timed.items()), key=lambda row: row[2]
    )
    untimed = sorted(name for name in small.keys() - timed.keys() if "/api/" in name)
    grown = [name for name, (few, many) in timed.items() if many[1] > few[1]]
    headers = ["", "small, ms", "large, ms", "queries, small", "queries, large"]
    notes = [
        f"Endpoints that refused, and were not timed: {', '.join(untimed)}.",
        f"More queries when large: {', '.join(grown) or 'none'}.",
    ]
    show(f"{len(rows)} interfaces", headers, rows[::-1], *notes, digits=1)
    sys.exit(not all(map(BULK.search, grown)))


if __name__ == "__main__":
    main()
