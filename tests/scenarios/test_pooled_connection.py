import pytest
from django.db import ProgrammingError, connection, transaction
from django.http import HttpResponse
from django.test import Client
from django.utils import timezone

from retrieval import tasks
from retrieval.models import Document, IngestJob
from tenants import middleware
from tenants.context import enter, entered_organization
from tests.cast import ROOT_HOST
from tests.courses.driving import GLAZE, KILN, upload
from tests.courses.working import Worker
from tests.database import execute
from tutor.courses.views import material
from tutor.site import schema


def test_one_connection_carries_nothing_from_a_broken_request_to_a_job_or_to_the_root(
    school, other_school, monkeypatch
):
    Worker(monkeypatch)
    school.organization.time_zone = "Asia/Tokyo"
    school.organization.save()
    upload(school.api(school.owner), school.course, "north.txt", KILN)
    upload(other_school.api(other_school.owner), other_school.course, "south.txt", GLAZE)
    backends = []

    def breaks_midway(*args, **options):
        with transaction.atomic():
            backends.append(execute("SELECT pg_backend_pid()"))
            assert Document.objects.update(title="Half done") == 1
            execute("SELECT no_such_function()")

    def peeks(*args, **options):
        backends.append(execute("SELECT pg_backend_pid()"))
        with pytest.raises(ProgrammingError, match="does not exist"):
            Document.objects.count()
        return HttpResponse(f"{entered_organization()} {timezone.get_current_timezone_name()}")

    monkeypatch.setattr(material, "render", breaks_midway)
    monkeypatch.setattr(schema, "render", peeks)
    monkeypatch.setattr(middleware, "give_back_connection", lambda: None)  # As if the pool had only this one.
    north = school.client(school.learner)
    with enter(None):
        with pytest.raises(ProgrammingError):
            north.get(f"/courses/{school.course.id}/material")
        for _ in range(2):  # As a worker runs it: the message alone names the organization.
            tasks.take_turn.apply(headers={"_schema_name": other_school.organization.schema_name}, throw=True)
        assert connection.schema_name == "public"
        assert Client(headers={"host": ROOT_HOST}).get("/api/v1/docs").text == "None UTC"

    assert backends[0] == backends[1]
    assert list(IngestJob.objects.values_list("version__document__title", "status")) == [("north", "queued")]
    with enter(other_school.organization):
        assert list(IngestJob.objects.values_list("version__text", "status")) == [(GLAZE, "ready")]
