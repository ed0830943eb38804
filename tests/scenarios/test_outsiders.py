"""Walks every URL pattern, of an organization's host and of the root host, so that a new route cannot be forgotten."""

import json
import re
from dataclasses import dataclass

import pytest
from django.conf import settings
from django.db import transaction
from django.test import Client
from django.urls import get_resolver, resolve
from drf_spectacular.generators import SchemaGenerator

from accounts.models import Member, Role
from billing.models import Account
from tenants.context import enter
from tests.cast import ROOT_HOST
from tests.database import execute
from tests.environment import PORT
from tests.scenarios.belongings import BEARER_PARAMETERS, SECRET, belongings_of
from tutor.courses.courses import create_course
from tutor.courses.models import CourseRole

PARAMETER = re.compile(r"<(?:\w+:)?(\w+)>")
NAMED_GROUP = re.compile(r"\(\?P(<\w+>)[^)]*\)")
# Not 400: the route might have taken a better body.
REFUSALS = (401, 403, 404, 405, 410)
ELSEWHERE = "another organization's owner, on their own host"
COLLEAGUE = "another course's instructor"
CLASSMATE = "another learner of the course"
# What is one learner's, and no business of the others.
PERSONAL_PARAMETERS = {"conversation_id", "message_id", "round_id", "key_id", "member_id", "enrolment_id"}
# What merely showing up may write.
BOOKKEEPING = ("django_session", "accounts_apikey", "accounts_auditentry")
# All that answers without a sign-in, a key or a link.
OPEN_ON_EVERY_HOST = {"/api/v1/schema", "/api/v1/docs"}
OPEN_ON_AN_ORGANIZATION_S_HOST = OPEN_ON_EVERY_HOST | {
    "/accounts/login/",
    "/accounts/forgot",
    "/lti/keys",
    "/lti/canvas.json",
}
OPEN_ON_THE_ROOT_HOST = OPEN_ON_EVERY_HOST | {"/", "/find", "/pricing", "/signup", "/admin", "/admin/login/"}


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


def routes(urlconf=settings.ROOT_URLCONF):
    return list(routes_in(get_resolver(urlconf).url_patterns, "/"))


def routes_in(patterns, prefix):
    for entry in patterns:
        pattern = prefix + NAMED_GROUP.sub(r"\1", str(entry.pattern)).strip("^$")
        if hasattr(entry, "url_patterns"):
            yield from routes_in(entry.url_patterns, pattern)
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
    if reply.status_code == 302 and reply.url.startswith((str(settings.LOGIN_URL), "/admin/login/")):
        return 401, ""
    # The real server enters the organization for each chunk of a stream. The test client does not.
    with enter(getattr(reply.wsgi_request, "organization", None)):
        return reply.status_code, f"{reply.headers} {reply.getvalue().decode(errors='replace')}".lower()


def contents_of(schema):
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


def answered(client, some_routes, values):
    """The patterns that do not refuse this client. None may show a secret or break."""
    patterns = set()
    for route in some_routes:
        for method in route.methods:
            with enter(None):
                status, text = call(client, route, method, values)
            assert SECRET not in text and status < 500, f"{method} {route.pattern} gave {status}"
            if status not in REFUSALS and (route.pattern, status) != ("/billing/webhook", 400):  # It is unsigned.
                patterns.add(route.pattern)
    return patterns


@pytest.fixture
def operator(database):
    client = Client(headers={"host": ROOT_HOST})
    with enter(None):
        client.force_login(Member.objects.create(email="operator@example.org", role=Role.OPERATOR))
    return client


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


def test_no_route_gives_an_outsider_anything(school, other_school, operator, values):
    colleague = Member.objects.create(email="colleague@north.example", role=Role.INSTRUCTOR)
    own_course = values | {"course_id": create_course("Glass", by=colleague).id}
    classmate = Member.objects.create(email="classmate@north.example")
    school.course.enrolments.create(member=classmate, role=CourseRole.LEARNER)
    classmate_s_clients = (school.client(classmate), school.api(classmate))
    stolen_cookie = Client(headers={"host": school.host})
    stolen_cookie.cookies.load(other_school.cookies(other_school.owner))
    operator_s_cookie = school.client()
    operator_s_cookie.cookies = operator.cookies
    foreign_key = {"authorization": f"Bearer {other_school.key(other_school.owner)}"}
    # Each has a client for pages and one for the API.
    outsiders = {
        "anonymous": (school.client(), Client(headers={"host": ROOT_HOST})),
        "another organization's owner, here": (stolen_cookie, Client(headers={"host": school.host} | foreign_key)),
        ELSEWHERE: (other_school.client(other_school.owner), other_school.api(other_school.owner)),
        "the operator": (operator_s_cookie, operator_s_cookie),
        "a learner who is not enrolled": (school.client(school.visitor), school.api(school.visitor)),
        COLLEAGUE: (school.client(colleague), school.api(colleague)),
    }
    by_body, before, faults = paths_that_take_a_course_in_the_body(), contents_of(school.organization.schema_name), []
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
        if route.parameters & PERSONAL_PARAMETERS:
            attempt(CLASSMATE, classmate_s_clients, route, values)

    assert faults == []
    for pages, api in (outsiders[ELSEWHERE], outsiders[COLLEAGUE], classmate_s_clients):
        assert pages.get("/account").status_code == api.get("/api/v1/me").status_code == 200, "signed out on the way"
    assert contents_of(school.organization.schema_name) == before


def test_only_the_listed_pages_of_an_organization_are_open_to_strangers(school):
    plain = [route for route in routes() if not route.parameters]

    assert answered(school.client(), plain, {"course_id": school.course.id}) == OPEN_ON_AN_ORGANIZATION_S_HOST


def test_the_root_host_opens_only_its_listed_pages_and_shows_nobody_a_course(school, operator, values, settings):
    # With billing and mail on, so that sign-up and the webhook are not merely closed.
    settings.BILLING_ON = settings.EMAIL_ENABLED = True
    settings.TUTOR_STRIPE_WEBHOOK_SECRET, settings.TUTOR_STRIPE_API_BASE = "whsec_test", f"http://127.0.0.1:{PORT}"
    account, _ = Account.objects.get_or_create(organization=school.organization)
    values |= {"object_id": account.pk, "app_label": "billing", "content_type_id": 1, "url": "elsewhere"}
    everything = routes(settings.PUBLIC_SCHEMA_URLCONF)
    pages = [route for route in everything if not route.is_api]
    for route in everything:
        resolve(route.path(values), settings.PUBLIC_SCHEMA_URLCONF)
    owner_s_cookie = Client(headers={"host": ROOT_HOST})
    owner_s_cookie.cookies.load(school.cookies(school.owner))
    owner_s_key = Client(headers={"host": ROOT_HOST, "authorization": f"Bearer {school.key(school.owner)}"})
    schemas = ("public", school.organization.schema_name)
    before = [contents_of(schema) for schema in schemas]

    assert answered(Client(headers={"host": ROOT_HOST}), everything, values) == OPEN_ON_THE_ROOT_HOST
    for owner in (owner_s_cookie, owner_s_key):
        assert answered(owner, pages, values) == OPEN_ON_THE_ROOT_HOST - OPEN_ON_EVERY_HOST
    assert [contents_of(schema) for schema in schemas] == before
    seen_by_operator = answered(operator, [Route(route.pattern, ("get",)) for route in everything], values)
    assert "/admin/billing/account/<path:object_id>/change/" in seen_by_operator
    assert {pattern for pattern in seen_by_operator if pattern.startswith("/api/")} == OPEN_ON_EVERY_HOST
