"""Walks every URL pattern, so that a new route cannot be forgotten."""

import json
import re
from dataclasses import dataclass

import pytest
from django.conf import settings
from django.db import transaction
from django.test import Client
from django.urls import get_resolver
from drf_spectacular.generators import SchemaGenerator

from accounts.models import Member, Role
from tenants.context import enter
from tests.cast import ROOT_HOST
from tests.database import execute
from tests.scenarios.belongings import BEARER_PARAMETERS, SECRET, belongings_of
from tutor.courses.courses import create_course

PARAMETER = re.compile(r"<(?:\w+:)?(\w+)>")
REFUSALS = (400, 401, 403, 404, 405, 410)
ELSEWHERE = "another organization's owner, on their own host"
COLLEAGUE = "another course's instructor"
# What merely showing up may write.
BOOKKEEPING = ("django_session", "accounts_apikey", "accounts_auditentry")


@dataclass(frozen=True)
class Route:
    pattern: str
    methods: tuple[str, ...]

    @property
    def parameters(self):
        return set(PARAMETER.findall(self.pattern))

    @property
    def is_api(self):
        return self.pattern.startswith("/api/")

    def path(self, values):
        return PARAMETER.sub(lambda parameter: str(values[parameter[1]]), self.pattern)


def routes(patterns=None, prefix="/"):
    for entry in get_resolver(settings.ROOT_URLCONF).url_patterns if patterns is None else patterns:
        pattern = prefix + str(entry.pattern)
        if hasattr(entry, "url_patterns"):
            yield from routes(entry.url_patterns, pattern)
        elif view := getattr(entry.callback, "cls", None):
            yield Route(
                pattern, tuple(name for name in ("get", "post", "put", "patch", "delete") if hasattr(view, name))
            )
        else:
            yield Route(pattern, ("get", "post"))


def call(client, route, method, values):
    """The status, and all that came back."""
    body = {"course_id": str(values["course_id"]), "query": "What is the kiln called?"}
    body |= {"source": "a.txt", "content": "Text", "title": "Title", "name": "Name"}
    sent = {"data": json.dumps(body), "content_type": "application/json"} if route.is_api else {"data": body}
    reply = getattr(client, method)(route.path(values), **({} if method == "get" else sent))
    if reply.status_code == 302 and reply.url.startswith(str(settings.LOGIN_URL)):
        return 401, ""
    # The real server enters the organization for each chunk of a stream. The test client does not.
    with enter(getattr(reply.wsgi_request, "organization", None)):
        return reply.status_code, f"{reply.headers} {reply.getvalue().decode(errors='replace')}".lower()


def contents_of(school):
    schema = school.organization.schema_name
    tables = [name for (name,) in execute(f"SELECT tablename FROM pg_tables WHERE schemaname = '{schema}'")]
    return {
        table: execute(f"SELECT array_agg(t::text ORDER BY t::text) FROM {schema}.{table} t")
        for table in tables
        if table not in BOOKKEEPING
    }


def paths_that_take_a_course_in_the_body():
    schema = SchemaGenerator().get_schema(public=True)

    def fields_of(operation):
        body = operation.get("requestBody", {}).get("content", {}).get("application/json", {}).get("schema", {})
        return schema["components"]["schemas"].get(body.get("$ref", "").rpartition("/")[2], body).get("properties", {})

    return {path for path, item in schema["paths"].items() if "course_id" in fields_of(item.get("post", {}))}


@pytest.fixture
def values(school):
    known = belongings_of(school)
    unknown = [route.pattern for route in routes() if route.parameters - set(known) or set("^$(") & set(route.pattern)]
    assert unknown == [], "Give each new parameter a real value in tests/scenarios/belongings.py"
    return known


def test_the_walk_uses_real_addresses(school, values):
    """Otherwise a 404 for an outsider would prove nothing."""
    insiders = [(school.client(member), school.api(member)) for member in (school.owner, school.learner)]

    def finds(client, route, method):
        with transaction.atomic():
            status, _ = call(client, route, method, values)
            transaction.set_rollback(True)
        return status not in (401, 404, 405)

    lost = [
        route.pattern
        for route in routes()
        if route.parameters and not route.parameters & BEARER_PARAMETERS
        if not any(finds(clients[route.is_api], route, method) for clients in insiders for method in route.methods)
    ]
    assert lost == []


def test_no_route_gives_an_outsider_anything(school, other_school, values):
    colleague = Member.objects.create(email="colleague@north.example", role=Role.INSTRUCTOR)
    own_course = values | {"course_id": create_course("Glass", by=colleague).id}
    stolen_cookie = Client(headers={"host": school.host})
    stolen_cookie.cookies.load(other_school.cookies(other_school.owner))
    foreign_key = {"authorization": f"Bearer {other_school.key(other_school.owner)}"}
    # Each has a client for pages and one for the API.
    outsiders = {
        "anonymous": (school.client(), Client(headers={"host": ROOT_HOST})),
        "another organization's owner, here": (stolen_cookie, Client(headers={"host": school.host} | foreign_key)),
        ELSEWHERE: (other_school.client(other_school.owner), other_school.api(other_school.owner)),
        "a learner who is not enrolled": (school.client(school.visitor), school.api(school.visitor)),
        COLLEAGUE: (school.client(colleague), school.api(colleague)),
    }
    by_body, before, faults = paths_that_take_a_course_in_the_body(), contents_of(school), []
    assert "/api/v1/search" in by_body

    def attempt(who, clients, route, ids):
        names_something = bool(route.parameters) or route.pattern in by_body
        for method in route.methods if names_something else set(route.methods) & {"get"}:
            with enter(None):
                status, text = call(clients[route.is_api], route, method, ids)
            if SECRET in text or status >= 500 or (names_something and status not in REFUSALS):
                faults.append(f"{who}: {method} {route.pattern} gave {status}")

    for route in routes():
        for who, clients in outsiders.items():
            if who == ELSEWHERE or not route.parameters & BEARER_PARAMETERS:
                attempt(who, clients, route, values)
        if route.parameters > {"course_id"}:
            attempt(f"{COLLEAGUE}, through their own", outsiders[COLLEAGUE], route, own_course)

    assert faults == []
    assert contents_of(school) == before
