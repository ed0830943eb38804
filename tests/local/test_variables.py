"""Settings as people type them."""

import subprocess
import sys
from decimal import Decimal
from functools import partial

import pytest
from django.core.exceptions import ImproperlyConfigured

from tests.live import Instance
from tutor.site import variables

COUNT, SECONDS = partial(variables.count, default=4, least=1), partial(variables.seconds, default=60)
DOLLARS, FLAG = partial(variables.dollars, default=500), partial(variables.flag, default=True)
ORIGIN, LANGUAGE = partial(variables.origin, default=""), partial(variables.language, default="en")
DATABASE = partial(variables.service_url, schemes=["postgresql"])
LEVEL = partial(variables.matching, pattern="info|error", default="info", wanted="a level")


@pytest.mark.parametrize(
    ("read", "typed", "value"),
    [
        (variables.text, "$ecret\r", "$ecret"),
        (variables.text, '"two words" ', "two words"),
        (variables.text, "'half", "'half"),
        (COUNT, "''", 4),
        (ORIGIN, "HTTPS://Tutor.School.edu:443/", "https://tutor.school.edu"),
        (ORIGIN, "http://Bücher.example.:8000", "http://xn--bcher-kva.example:8000"),
        (DATABASE, "PostgreSQL://me:p@s,%2F@one:5432,two/db", "postgresql://me:p@s%2C%2F@one:5432,two/db"),
        (DATABASE, "postgresql:///db?host=/run&user=me@school", "postgresql:///db?host=/run&user=me@school"),
        (LANGUAGE, "pt_BR", "pt-br"),
        (LEVEL, "Error", "error"),
        (COUNT, " 12 ", 12),
        (COUNT, "", 4),
        (SECONDS, "1e2", 100),
        (DOLLARS, "0.10", Decimal("0.10")),
        (DOLLARS, "0", 0),
        (FLAG, "Off", False),
        (lambda name: [*map(str, variables.networks(name))], "10.0.0.0/8, ::1,", ["10.0.0.0/8", "::1/128"]),
    ],
)
def test_a_value_is_taken_as_written(monkeypatch, read, typed, value):
    monkeypatch.setenv("TUTOR_X", typed)
    assert read("TUTOR_X") == value


@pytest.mark.parametrize(
    ("read", "typed"),
    [
        *((COUNT, typed) for typed in ("0", "1.5", "1,000", "many")),
        *((SECONDS, typed) for typed in ("2m", "0", "inf")),
        *((DOLLARS, typed) for typed in ("$50", "1,200", "-5", "NaN")),
        *((ORIGIN, typed) for typed in ("tutor.edu", "https://a.edu/tutor", "https://a.edu:80a", "https://*.a.edu")),
        *((variables.service_url, typed) for typed in ("localhost:11434", "https://", "https:///v1", "ftp://a.edu")),
        (LANGUAGE, "German"),
        (LEVEL, "verbose"),
        (FLAG, "flase"),
        (variables.networks, "intranet"),
    ],
)
def test_one_that_could_be_misread_is_refused(monkeypatch, read, typed):
    monkeypatch.setenv("TUTOR_X", typed)
    with pytest.raises(ImproperlyConfigured, match="TUTOR_X must be"):
        read("TUTOR_X")


@pytest.mark.parametrize("read", [DATABASE, ORIGIN])
@pytest.mark.parametrize(
    "typed",
    [
        *(f"postgresql://me:{password}@db/tutor" for password in ("hunter/2", "1/hunter", "1?hunter", "hunter#2")),
        "me:hunter@db",
    ],
)
def test_a_refusal_never_quotes_a_password(monkeypatch, read, typed):
    monkeypatch.setenv("TUTOR_X", typed)
    with pytest.raises(ImproperlyConfigured, match="TUTOR_X must be") as refusal:
        read("TUTOR_X")
    assert "hunter" not in str(refusal.value)


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        (
            {"TUTOR_DAILY_BUDGET": "$50"},
            "TUTOR_DAILY_BUDGET must be a number of dollars, such as 1200.50, and is '$50'.",
        ),
        (
            {"REDIS_URL": "redis://127.0.0.1/tutor"},
            "REDIS_URL must give its database as a number, as in redis://cache.example.edu/0.",
        ),
        (
            {"TUTOR_WEB_PROCESSES": "4", "TUTOR_DATABASE_POOL": "30"},
            "The embedded database has 90 connections to give, and TUTOR_WEB_PROCESSES times TUTOR_DATABASE_POOL, "
            "plus TUTOR_WORKER_SLOTS, is 124.",
        ),
    ],
)
def test_a_command_stops_with_one_line_that_names_it(tmp_path, typed, message):
    done = Instance(tmp_path, **typed).run("check")
    assert (done.returncode, done.stderr) == (1, f"{message}\n")


@pytest.mark.parametrize(("process", "typed", "size"), [("asgi", "", "10"), ("celery", "15", "None")])
def test_the_web_server_always_has_a_pool_and_a_worker_never(tmp_path, process, typed, size):
    script = (
        f"import tutor.site.{process}; from django.conf import settings;"
        "print(settings.DATABASES['default'].get('OPTIONS', {}).get('pool', {}).get('max_size'))"
    )
    environment = Instance(tmp_path, TUTOR_DATABASE_POOL=typed).environment
    assert subprocess.check_output([sys.executable, "-c", script], env=environment, text=True).strip() == size


def test_the_job_queue_gets_the_whole_password_and_checks_the_certificate(tmp_path):
    script = (
        "from tutor.site.celery import app; broker = app.connection_for_write();"
        "print(broker.password, broker.ssl['ssl_cert_reqs'].name)"
    )
    environment = Instance(tmp_path, REDIS_URL="rediss://:one;two@127.0.0.1/0").environment
    assert (
        subprocess.check_output([sys.executable, "-c", script], env=environment, text=True) == "one;two CERT_REQUIRED\n"
    )
