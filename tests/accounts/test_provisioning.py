import io
import json
from urllib.parse import urlsplit

import pytest
from django.core.exceptions import ValidationError
from django.core.management import CommandError, call_command
from django.db import connection
from django.test import Client

from tenants.models import Organization
from tests.accounts.steps import at_once, follow, signed_in
from tests.cast import ROOT_HOST
from tests.database import execute
from tutor.organizations.provisioning import provision


def create_org(*arguments):
    output = io.StringIO()
    call_command("create_org", *arguments, "--json", stdout=output)
    return json.loads(output.getvalue())


def schemas():
    return execute("SELECT nspname FROM pg_namespace WHERE nspname LIKE 'org_%' ORDER BY 1")


def test_create_org_prints_a_link_that_signs_the_owner_in_once(database):
    made = create_org("east-high", "--owner", "Head@East.example", "--questions", "7", "--stripe-customer", "cus_1")
    link = urlsplit(made["login_url"])
    person, second = (Client(headers={"host": link.netloc}) for _ in range(2))

    assert made["url"] == f"http://{link.netloc}"
    assert "head@east.example" in person.get(link.path).text
    assert person.post(link.path).url == "/"
    assert person.get("/accounts/login/").url == "/"
    assert second.post(link.path).status_code == 410
    usage = Client(headers={"host": ROOT_HOST, "authorization": f"Bearer {made['api_key']}"})
    assert usage.get(f"{urlsplit(made['api_url']).path}/usage").json()["questions"]["limit"] == 7

    with pytest.raises(CommandError, match="cus_1"):
        create_org("west", "--owner", "head@west.example", "--stripe-customer", "cus_1")
    assert len(schemas()) == 3


@pytest.mark.parametrize(("option", "value"), [("--name", " "), ("--questions", "-4")])
def test_create_org_names_the_option_that_it_refuses(database, option, value):
    with pytest.raises(CommandError, match=f"^{option}: "):
        create_org("east", "--owner", "head@east.example", option, value)


def test_the_operator_can_let_a_locked_out_owner_back_in(school):
    intruder, output = school.client(school.owner), io.StringIO()
    call_command("sign_in_link", "north", school.owner.email, "--reset", stdout=output)
    assert (signed_in(intruder), signed_in(follow(school, output.getvalue().strip()))) == (None, school.owner)


def test_unsafe_slugs_are_refused_with_their_cause(database):
    causes = {
        "lower-case": ["North", "a_b", "-a", "xn--nrth-5qa", "nоrth", "a.b", "", "a" * 41, "north\n"],
        "reserved": ["www", "admin", "adm1n", "sign-in", "rnail", "accounts"],
        "taken": ["north"],
        "looks too much like": ["n0rth", "nor-th"],
    }
    for cause, slugs in causes.items():
        for slug in slugs:
            with pytest.raises(ValidationError, match=cause):
                provision(slug, "A school", "head@school.example")
    with pytest.raises(CommandError, match="not an email address"):
        create_org("east", "--owner", "head")


def test_a_failure_half_way_leaves_nothing(database):
    def fail_on_the_key_table(run, sql, *rest):
        return run("SELECT 1 / 0" if 'CREATE TABLE "accounts_apikey"' in sql else sql, *rest)

    before = schemas()
    with connection.execute_wrapper(fail_on_the_key_table), pytest.raises(Exception, match="division by zero"):
        provision("east", "East", "head@east.example")
    assert schemas() == before
    assert not Organization.objects.filter(slug="east").exists()


def test_of_two_at_once_one_wins(database):
    def attempt(slug):
        try:
            return provision(slug, "Oak", "head@oak.example").slug[1:]
        except ValidationError as error:
            return error.code

    assert sorted(at_once(lambda: attempt("oak"), lambda: attempt("0ak"))) == ["ak", "taken"]
    assert len(schemas()) == 3
