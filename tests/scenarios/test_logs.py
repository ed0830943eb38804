"""Libraries report our exceptions in messages of their own, and an exception may quote a learner's question."""

import asyncio
import gc
import json

import pytest
from django.db import transaction
from django.dispatch import Signal

from retrieval.index.api import SearchFailed
from tests.chat.asking import Asker
from tutor.site.logs import JsonFormatter

QUESTION = "Why is my glaze crawling?"


def fail(*args, **kwargs):
    raise ValueError(QUESTION)


def in_a_receiver():
    signal = Signal()
    signal.connect(fail)
    signal.send_robust(None)


def after_a_commit():
    with transaction.atomic():
        transaction.on_commit(fail, robust=True)


def in_the_event_loop():
    async def forgotten():
        fail()

    async def main():
        asyncio.get_running_loop().call_soon(fail, QUESTION)
        await asyncio.wait([asyncio.create_task(forgotten())])

    asyncio.run(main())
    gc.collect()


@pytest.mark.parametrize("fault", [in_a_receiver, after_a_commit, in_the_event_loop])
def test_a_library_s_report_names_the_fault_and_quotes_nothing(database, caplog, fault):
    caplog.handler.setFormatter(JsonFormatter())

    fault()

    assert "builtins.ValueError" in caplog.text
    assert "glaze" not in caplog.text


def test_a_failed_request_is_logged_with_its_route_status_and_organization(school, caplog, monkeypatch):
    def search(*args, **kwargs):
        raise SearchFailed(QUESTION)

    monkeypatch.setattr("tutor.courses.searching.search", search)

    Asker(school).post(QUESTION)

    [entry] = [json.loads(JsonFormatter().format(each)) for each in caplog.records if each.name == "django.request"]
    assert (entry["message"], entry["organization"]) == ("POST /api/v1/query 503", school.organization.schema_name)
