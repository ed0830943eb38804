"""The time and the number of queries of each page, endpoint and command."""

import io
import re
import statistics
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from functools import partial
from itertools import count
from pathlib import Path
from typing import Any

from django.conf import settings
from django.contrib.messages import ERROR
from django.core.management import call_command, get_commands
from django.db import connection, transaction
from django.test import Client, override_settings

from accounts.models import Member, Role
from benchmarks.interfaces.calls import Call, Calls
from tenants.context import enter
from tests.cast import ROOT_HOST, School
from tests.chat.asking import HANDBOOK, SYLLABUS
from tests.environment import SCRATCH
from tests.live import Instance
from tests.scenarios.test_outsiders import Route, routes
from tutor.courses.courses import create_course

LOOKS, LONG_MS = 3, 1000
Cost = tuple[float, int]
# What cannot be called out of the blue: it is a step of an exchange with a phone, an LMS, a provider or Stripe.
MID_EXCHANGE = re.compile(
    r"/account/(confirm|password|two-step/)|/accounts/(login/code|sso/callback)|^POST /accounts/login|/lti/(l|enter)"
    r"|/billing/webhook|/signup/"
)
OF_THE_ROOT_HOST = re.compile(r"/(find|pricing|signup)?|/admin/(billing/\w+/)?")
GOLDEN_SET = "question,doc\nWhen is the final exam?,syllabus.md\nHow long is a pot dipped in glaze?,handbook.md\n"


class Refused(Exception):
    pass


def cost(trial: Callable[[], AbstractContextManager[Callable[[], object]]], looks: int = LOOKS) -> Cost:
    """The median in ms and the last number of queries, after one run to fill the caches. A trial yields the work."""
    times: list[float] = []
    queries: list[str] = []

    def counted(execute: Any, statement: str, *rest: Any) -> Any:
        queries.append(statement)
        return execute(statement, *rest)

    while len(times) < 2 or (len(times) <= looks and sum(times) < LONG_MS):
        queries.clear()
        with trial() as work, connection.execute_wrapper(counted):
            started = time.perf_counter()
            work()
            times.append(1000 * (time.perf_counter() - started))
    return statistics.median(times[1:]), sum(not each.startswith("SET ") for each in queries)


def send(client: Client, method: str, path: str, call: Call) -> None:
    """Raises Refused, also for a page that shows its form again with an error."""
    is_api, body = path.startswith("/api/"), call.body | call.uploads()
    options = {"data": body, "format": "multipart" if call.files else "json"} if is_api else {"data": body}
    accept = {"accept": "application/json, text/event-stream"} if path.endswith("/mcp") else {}
    reply = getattr(client, method)(path + call.query, **({} if method == "get" else options), headers=accept)
    # The real server enters the organization for each chunk of a stream. The test client does not.
    with enter(getattr(reply.wsgi_request, "organization", None)):
        content = reply.getvalue()
    errors = [each for each in getattr(reply.wsgi_request, "_messages", ()) if each.level == ERROR]
    to_sign_in = reply.status_code == 302 and reply.url.startswith(f"{settings.LOGIN_URL}?")
    is_faulted = method != "get" and re.search(rb'aria-invalid|errorlist|"isError":true', content)
    if reply.status_code >= 400 or errors or to_sign_in or is_faulted:
        raise Refused(reply.status_code, *errors, content[:200] if is_api else "")
    connection.check_constraints()  # As a commit would.


@contextmanager
def rolled_back(client: Client, method: str, route: Route, call: Call) -> Iterator[Callable[[], object]]:
    cookies = client.cookies.output(attrs=[], header="", sep=";")
    try:
        with call.setting, transaction.atomic():
            made = call.before()
            yield partial(send, client, method, route.path(call.path | (made if isinstance(made, dict) else {})), call)
            transaction.set_rollback(True)
    finally:  # It may have been signed out, or left a message.
        client.cookies.clear()
        client.cookies.load(cookies)


def route_costs(school: School, calls: Calls, wanted: str) -> Iterator[tuple[str, Cost | Refused]]:
    """As the first person who is not refused. A learner's own data is asked for as the learner, who has some."""
    owner, learner = ((school.client(member), school.api(member)) for member in (school.owner, school.learner))
    for method in ("get", "post", "put", "patch", "delete"):
        for route in routes():
            name = f"{method.upper()} {route.pattern}"
            if method not in route.methods or MID_EXCHANGE.search(name) or not re.search(wanted, name):
                continue
            people = [learner, owner] if is_personal(route) else [owner, learner]
            clients = [school.client()] if "token" in route.parameters else [each[route.is_api] for each in people]
            refusals = []
            for client in clients:
                try:
                    yield name, cost(partial(rolled_back, client, method, route, calls.to(name)))
                    break
                except Refused as refusal:
                    refusals.append(refusal)
            else:
                if not any(refusal.args[0] == 405 for refusal in refusals):
                    yield name, Refused(*refusals)


def is_personal(route: Route) -> bool:
    return bool(re.search(r"/(me|privacy)\b|/(practice|chats|conversations|instructor-answers)$", route.pattern))


def operator_costs(wanted: str) -> Iterator[tuple[str, Cost]]:
    client = Client(headers={"host": ROOT_HOST})
    with enter(None):
        client.force_login(Member.objects.get_or_create(email="operator@example.org", role=Role.OPERATOR)[0])
        for route in routes(settings.PUBLIC_SCHEMA_URLCONF):
            name = f"GET {route.pattern} (root host)"
            if OF_THE_ROOT_HOST.fullmatch(route.pattern) and re.search(wanted, name):
                call = Call(setting=override_settings(EMAIL_ENABLED=True))
                yield name, cost(partial(rolled_back, client, "get", route, call))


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
        "demo": list,
        "prepare": list,
    }
    ours = {name for name, app in get_commands().items() if app.startswith(("billing", "tutor"))}
    assert ours - {"serve"} == arguments.keys(), "Give each new command its arguments here"

    @contextmanager
    def trial(name: str) -> Iterator[Callable[[], object]]:
        given = arguments[name]()
        if name == "restore":  # It starts servers on a folder of its own, and its only queries are pg_restore's.
            yield lambda: Instance(SCRATCH / f"{slug}-{next(numbers)}").run(name, *given).check_returncode()
        else:
            yield partial(call_command, name, *given, stdout=io.StringIO())

    for name in arguments:
        if re.search(wanted, f"course-tutor {name}"):
            yield f"course-tutor {name}", cost(partial(trial, name), looks=1)
