import io
import json
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlsplit

import pytest
from django.core.exceptions import ValidationError
from django.core.management import CommandError, call_command
from django.db import connection
from django.test import Client

from tenants.models import Organization
from tests.database import execute
from tutor.organizations.provisioning import provision


def create_org(*arguments):
    output = io.StringIO()
    call_command("create_org", *arguments, "--json", stdout=output)
    return json.loads(output.getvalue())


def schemas():
    return execute("SELECT nspname FROM pg_namespace WHERE nspname LIKE 'org_%' ORDER BY 1")


def test_create_org_prints_a_link_that_signs_the_owner_in_once(database):
    made = create_org("east-high", "--owner", "Head@East.example")
    link = urlsplit(made["login_url"])
    person, second = (Client(headers={"host": link.netloc}) for _ in range(2))

    assert made["url"] == f"http://{link.netloc}"
    assert "head@east.example" in person.get(link.path).text
    assert person.post(link.path).url == "/"
    assert person.get("/accounts/login/").url == "/"
    assert second.post(link.path).status_code == 410
    assert "Sign in" in second.get("/accounts/login/").text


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
        finally:
            connection.close()

    with ThreadPoolExecutor() as pool:
        assert sorted(pool.map(attempt, ["oak", "0ak"])) == ["ak", "taken"]
    assert len(schemas()) == 3
