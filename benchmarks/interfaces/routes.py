"""Calls routes with each method that they take, checks that they did their work, and rolls it back."""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from django.contrib.messages import ERROR, WARNING
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection, transaction
from django.test import Client

from benchmarks.interfaces.timing import Cost, cost
from tenants.context import enter
from tests.scenarios.test_outsiders import Route

METHODS = ("get", "post", "put", "patch", "delete")
# A page that sends its caller away has not been drawn, and a form that sends them to sign in or confirm has not run.
SHOWN, DONE = r"200", r"20\d|30[23] (?!/accounts/login/\?|/account/confirm|/admin/login/\?)"
FAULTED = rb'aria-invalid|errorlist|errornote|"isError":true'


@dataclass(frozen=True)
class Call:
    body: dict[str, Any] = field(default_factory=dict)  # None leaves a field out.
    path: dict[str, Any] = field(default_factory=dict)
    files: dict[str, tuple[str, bytes]] = field(default_factory=dict)
    headers: dict[str, str] = field(default_factory=dict)
    query: str = ""
    json: str = ""  # Sent as it is, in place of `body`.
    client: Client | None = None  # In place of the usual callers.
    setting: AbstractContextManager[Any] | None = None
    # Runs untimed, in the transaction that is rolled back. A Call that it returns is laid over this one.
    before: Callable[[], object] | None = None
    # Signs of success: patterns for "status location" and for the content, and a check that runs untimed.
    ends: str = ""
    shows: bytes = b""
    proof: Callable[[Any], object] | None = None

    def __or__(self, other: "Call") -> "Call":
        mine = vars(self)
        laid = {name: mine[name] | new if isinstance(new, dict) else new for name, new in vars(other).items() if new}
        return Call(**mine | laid)


# By the first pattern that is found in "METHOD /url/pattern". A route with several jobs has a named call for each.
Table = dict[str, Call | dict[str, Call]]


class Refused(Exception):
    pass


def send(client: Client, method: str, route: Route, call: Call) -> Any:
    body = {name: value for name, value in call.body.items() if value is not None}
    options: dict[str, Any] = {"data": body | {name: SimpleUploadedFile(*file) for name, file in call.files.items()}}
    if method == "get":
        options = {}
    elif call.json:
        options = {"data": call.json, "content_type": "application/json"}
    elif route.is_api:
        options["format"] = "multipart" if call.files else "json"
    reply = getattr(client, method)(route.path(call.path) + call.query, **options, headers=call.headers)
    # The real server enters the organization for each chunk of a stream. The test client does not.
    with enter(getattr(reply.wsgi_request, "organization", None)):
        reply.whole = reply.getvalue()
    connection.check_constraints()  # As a commit would.
    return reply


def require_success(reply: Any, method: str, call: Call) -> None:
    """A page that shows its form again with an error has refused too."""
    ending = f"{reply.status_code} {reply.get('Location', '')}"
    errors = [each for each in getattr(reply.wsgi_request, "_messages", ()) if each.level in (ERROR, WARNING)]
    if (
        errors
        or not re.match(call.ends or (SHOWN if method == "get" else DONE), ending)
        or not re.search(call.shows, reply.whole)
        or (method != "get" and re.search(FAULTED, reply.whole))
        or (call.proof and not call.proof(reply))
    ):
        raise Refused(reply.status_code, ending, *errors, "" if b"<html" in reply.whole else reply.whole[:200])


@contextmanager
def rolled_back(method: str, route: Route, call: Call) -> Iterator[Callable[[], object]]:
    cookies, replies = call.client.cookies.output(attrs=[], header="", sep=";"), []
    try:
        with call.setting or nullcontext(), transaction.atomic():
            made = call.before and call.before()
            ready = call | made if isinstance(made, Call) else call
            yield lambda: replies.append(send(ready.client, method, route, ready))
            require_success(replies[0], method, ready)
            transaction.set_rollback(True)
    finally:  # It may have been signed out, or left a message.
        call.client.cookies.clear()
        call.client.cookies.load(cookies)


def first_accepted(method: str, route: Route, call: Call, clients: Iterable[Client]) -> Cost | Refused | None:
    """None if the route does not take this method."""
    refusals = []
    for client in clients:
        try:
            return cost(partial(rolled_back, method, route, Call(client=client) | call))
        except Refused as refusal:
            if refusal.args[0] == 405:
                return None
            refusals.append(refusal.args[1:])
    return Refused(*refusals)


def route_costs(
    routes: list[Route], common: Call, special: Table, callers: Callable[[Route], list[Client]], wanted: str
) -> Iterator[tuple[str, Cost | Refused]]:
    """Reading comes first, before rolled-back writes have left dead rows to step over."""
    untimed = set() if wanted else set(routes)
    for method in METHODS:
        for route in routes:
            name = f"{method.upper()} {route.pattern}"
            if method not in route.methods or not re.search(wanted, name):
                continue
            found = next((calls for pattern, calls in special.items() if re.search(pattern, name)), Call())
            for job, call in found.items() if isinstance(found, dict) else [("", found)]:
                if result := first_accepted(method, route, common | call, callers(route)):
                    untimed.discard(route)
                    yield f"{name} {job}".strip(), result
    yield from ((route.pattern, Refused("It took none of the methods")) for route in untimed)
