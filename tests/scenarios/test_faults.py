"""What people are told when the database or the disk fails. benchmarks/faults.py kills the real processes."""

import errno
import shutil

import httpx
import pytest
from django.core.files.storage import FileSystemStorage
from django.db import OperationalError

from billing.ledger.models import Entry, Reservation
from retrieval.models import Document
from tenants import middleware
from tests.chat.asking import Asker, stock
from tests.database import execute
from tutor.chat.answers import Answer
from tutor.chat.models import Message


def raising(error):
    def fail(*args, **kwargs):
        raise error

    return fail


def test_the_first_request_after_every_connection_was_cut_succeeds(school, server):
    def status():
        return httpx.get(f"{server}/api/v1/courses", headers=headers).status_code

    headers = {"Authorization": f"Bearer {school.key(school.learner)}"}
    assert status() == 200
    others = "FROM pg_stat_activity WHERE pid <> pg_backend_pid() AND datname = 'tutor'"
    assert execute(f"SELECT pg_terminate_backend(pid, 1000) {others}")
    assert [status() for _ in range(3)] == [200] * 3


def test_a_database_that_is_down_is_named_as_the_cause(school, monkeypatch):
    client = school.client(school.learner)
    client.raise_request_exception = False
    monkeypatch.setattr(middleware, "organization_at", raising(OperationalError()))
    response = client.get("/")
    assert (response.status_code, response["Retry-After"]) == (503, "5")
    assert "cannot reach its database" in response.text


def test_an_answer_that_was_read_is_saved_and_charged_once_the_database_is_back(school, anthropic, monkeypatch):
    stock(school)
    record_sources = Answer.record_sources

    def fail_once(answer):
        monkeypatch.setattr(Answer, "record_sources", record_sources)
        raise OperationalError

    monkeypatch.setattr(Answer, "record_sources", fail_once)
    answer = Asker(school)("When is the final exam?")
    saved = Message.objects.get()
    assert (saved.answer, saved.outcome, saved.citations.count()) == (answer["answer"], "answered", 1)
    assert (Entry.objects.get().is_question, Reservation.objects.count()) == (True, 0)


@pytest.mark.parametrize("when", ["beforehand", "while writing"])
def test_a_full_disk_refuses_an_upload_and_keeps_no_half_of_it(school, monkeypatch, when):
    if when == "beforehand":
        nearly_full = shutil.disk_usage("/")._replace(free=2**20)
        monkeypatch.setattr(shutil, "disk_usage", lambda path: nearly_full)
    else:
        monkeypatch.setattr(FileSystemStorage, "_save", raising(OSError(errno.ENOSPC, "No space left on device")))
    note = {"course_id": school.course.id, "source": "kiln.txt", "content": "The kiln is fired on Mondays."}
    response = school.api(school.instructor).post("/api/v1/ingest/document", note)
    assert (response.status_code, response.json()["code"], Document.objects.count()) == (507, "storage_full", 0)
