import csv
from contextlib import suppress
from decimal import Decimal
from io import StringIO

import pytest
from django.core.management import CommandError, call_command
from django.db import transaction

from accounts.models import Member, Role
from billing.limits import LimitReached, check_learners, set_by_hand
from billing.models import Account
from tenants.context import enter
from tests.billing.spending import ask, at_once, later, set_account, usage
from tests.chat.asking import Asker, stock
from tests.documents import add_document
from tutor.courses.models import Course
from tutor.people.members import add_members, change_member
from tutor.people.rosters import Person
from tutor.site.charts import HEIGHT, Series, column_chart


def test_the_report_and_the_export_sum_by_day_and_course(school, other_school):
    Course.objects.update(title="=Pottery, 101")
    with later(days=-40):
        ask(school)
    with later(days=-2):
        ask(school, 2)
    ask(school, 3)
    owner = school.client(school.owner)

    days = school.api(school.owner).get("/api/v1/usage/daily").json()["results"]
    exported = b"".join(owner.get("/usage/export?days=60").streaming_content).decode("utf-8-sig")

    assert [(day["questions"], day["input_tokens"], Decimal(day["cost"])) for day in days] == [
        (2, 5000, Decimal("0.02")),
        (3, 7500, Decimal("0.03")),
    ]
    rows = list(csv.DictReader(StringIO(exported)))
    assert [(row["course"], row["questions"]) for row in rows] == [("'=Pottery, 101", n) for n in "123"]
    assert owner.get("/usage").text.count('<rect class="series-1"') == 2
    assert "=Pottery, 101: 5</title>" in owner.get("/usage?days=91").text
    assert other_school.api(other_school.owner).get("/api/v1/usage/daily").json() == {"results": []}


def test_only_admins_see_usage_and_only_owners_pay(school, other_school, stripe):
    Member.objects.filter(id=school.visitor.id).update(role="admin")
    limit = f"/api/v1/usage/limits/courses/{school.course.id}"

    for member, sees, pays in ((school.owner, 200, 200), (school.visitor, 200, 403), (school.instructor, 403, 403)):
        api, pages = school.api(member), school.client(member)
        about_usage = [api.get(f"/api/v1/usage{path}") for path in ("", "/daily", "/limits")]
        about_usage += [api.put(limit, {"questions": 5}), pages.get("/usage"), pages.get("/usage/export")]
        about_paying = [api.get("/api/v1/billing/offers"), api.post("/api/v1/billing/portal"), pages.get("/billing")]
        assert {response.status_code for response in about_usage} == {sees}
        assert {response.status_code for response in about_paying} == {pays}
    stranger = other_school.api(other_school.owner)
    assert stranger.put(limit, {"questions": 0}).status_code == 404
    assert stranger.get(f"/api/v1/courses/{school.course.id}/allowance").status_code == 404


def test_bad_periods_and_limits_get_a_reason(school):
    api, pages = school.api(school.owner), school.client(school.owner)
    refused = [pages.get("/usage?days=0"), pages.get("/usage/export?days=x"), api.get("/api/v1/usage/daily?days=9999")]
    refused += [api.put("/api/v1/usage/limits/learners", {"questions": n}) for n in (-1, 2**40, "many")]

    assert {response.status_code for response in refused} == {400}


def test_racing_additions_stop_at_the_limit_on_learners(school):
    set_account(school, learners=5)

    def add(number):
        with suppress(LimitReached), transaction.atomic():
            check_learners()
            Member.objects.create(email=f"{number}@north.example")

    at_once(school, add, 10)

    assert usage(school)["learners"] == {"limit": 5, "used": 5}


def test_making_everybody_an_instructor_is_no_way_round_the_limit_on_learners(school):
    set_account(school, learners=5)
    room = 25 - Member.objects.filter(role=Role.INSTRUCTOR).count()
    people = [Person(email=f"{number}@north.example") for number in range(room + 1)]

    with pytest.raises(LimitReached, match="limit on instructors is 25"):
        add_members(people, Role.INSTRUCTOR, by=school.owner)
    add_members(people[:room], Role.INSTRUCTOR, by=school.owner)
    with pytest.raises(LimitReached):
        change_member(school.learner, role=Role.INSTRUCTOR, by=school.owner)


def test_a_document_past_the_limit_on_pages_is_refused_until_one_is_deleted(school):
    set_account(school, stored_pages=1)
    add_document(school, "a.txt", "Clay shrinks as it dries.", doc_id="a")
    api, body = school.api(school.owner), {"course_id": school.course.id, "source": "b.txt", "content": "Glaze melts."}

    assert api.post("/api/v1/ingest/document", body).json()["code"] == "quota_exceeded"
    api.delete(f"/api/v1/courses/{school.course.id}/documents/a")
    assert api.post("/api/v1/ingest/document", body).status_code == 202


def test_create_org_sets_a_limit_and_a_customer_that_no_other_may_have(school):
    def create(customer):
        with enter(None):
            arguments = ["east", "--owner=a@east.example", "--questions=50", f"--stripe-customer={customer}"]
            call_command("create_org", *arguments, stdout=StringIO())

    set_by_hand(stripe_customer="cus_1")
    with pytest.raises(CommandError, match="already has"):
        create("cus_1")
    create("cus_2")

    assert Account.objects.get(organization__slug="east", stripe_customer="cus_2").monthly_questions == 50


def test_a_chart_stacks_to_scale_and_folds_the_smallest_series():
    chart = column_chart("Questions", ["Mon", "Tue"], [Series(f"C{n}", [n, 0]) for n in range(1, 9)])

    assert [line["value"] for line in chart["grid"]] == [0, 10, 20, 30, 40]
    assert chart["series"][-1] == Series("Others", [6, 0])
    assert sum(float(block["height"]) for block in chart["blocks"]) == pytest.approx(HEIGHT * 36 / 40)
    assert column_chart("Nothing", [], [])["blocks"] == []


def test_every_limit_stops_a_question_before_the_model_is_called(school, anthropic, settings):
    stock(school)
    asker, owner = Asker(school), school.api(school.owner)
    limits = "/api/v1/usage/limits"
    setters = {
        "all its questions.": lambda n: set_account(school, monthly_questions=n),
        "This course": lambda n: owner.put(f"{limits}/courses/{school.course.id}", {"questions": n}),
        "for today": lambda n: owner.put(f"{limits}/learners", {"questions": n}),
        "organization has reached its spending": lambda n: set_account(school, monthly_budget=n),
        "This service": lambda n: setattr(settings, "TUTOR_DAILY_BUDGET", n),
    }

    for reason, set_limit in setters.items():
        set_limit(0)
        refusal = asker.post("When is the final exam?")
        set_limit(10)
        assert (refusal.status_code, refusal.json()["code"]) == (429, "quota_exceeded")
        assert reason in refusal.json()["detail"]
        assert int(refusal["Retry-After"]) > 0

    assert asker("Who won the 1998 World Cup?")["outcome"] == "refused"
    assert (anthropic.calls, Decimal(usage(school)["cost"]["used"])) == ([], 0)
    assert asker("When is the final exam?")["outcome"] == "answered"
    assert usage(school)["questions"] == {"limit": 10, "used": 1, "reserved": 0}


def test_limits_and_periods_are_read_as_people_type_them(school):
    pages, api = school.client(school.owner), school.api(school.owner)

    def saved(typed):
        for number in ("7", typed):
            pages.post("/usage/limits/learners", {"questions": number})
            pages.post("/data", {"conversation_days": number})
        limit = api.get("/api/v1/usage/limits").json()["learner_daily_limit"]
        return limit, api.get("/api/v1/privacy").json()["conversation_days"]

    assert {saved(typed) for typed in (" 1000 ", "1.000", "1,000", "1\u202f000", "1'000")} == {(1000, 1000)}
    assert {saved(typed) for typed in ("1,5", "1.00", "0.500", "1.000,5", "ten")} == {(7, 7)}
    assert saved("") == (None, None)
