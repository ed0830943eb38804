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


@pytest.mark.parametrize(
    ("read", "typed", "value"),
    [
        (variables.text, "$ecret\r", "$ecret"),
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
        (FLAG, "flase"),
        (variables.networks, "intranet"),
    ],
)
def test_one_that_could_be_misread_is_refused(monkeypatch, read, typed):
    monkeypatch.setenv("TUTOR_X", typed)
    with pytest.raises(ImproperlyConfigured, match="TUTOR_X must be"):
        read("TUTOR_X")


@pytest.mark.parametrize(
    ("typed", "message"),
    [
        (
            {"TUTOR_DAILY_BUDGET": "$50"},
            "TUTOR_DAILY_BUDGET must be a number of dollars, such as 1200.50, and is '$50'.",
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
