from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from datetime import timedelta

import httpx
import pytest
from django.db import ProgrammingError, connection, transaction
from django.utils import timezone

from accounts.models import ApiKey, AuditEntry
from tenants import chores
from tenants.context import enter
from tenants.models import Chore, Domain
from tutor.courses.models import Course


@pytest.mark.parametrize("model", [Course, ApiKey, AuditEntry])
def test_with_no_organization_its_data_is_an_error(school, model):
    with enter(None), pytest.raises(ProgrammingError):
        model.objects.count()


def test_the_leaky_with_block_is_refused(school):
    with pytest.raises(TypeError), school.organization:
        pass


def test_hosts_pick_the_organization(school, server):
    Domain.objects.create(tenant=school.organization, domain="tutor.north.example")

    def page_at(host):
        return httpx.get(f"{server}/nothing", headers={"host": host}).text

    assert "North College" in page_at(school.host)
    assert "North College" in page_at("tutor.north.example")
    assert "North College" not in page_at("north.elsewhere.example")
    assert httpx.get(f"{server}/api/v1/schema", headers={"host": "unknown.localhost"}).status_code == 404
    assert httpx.get(f"{server}/healthz", headers={"host": "unknown.localhost"}).status_code == 200


def rename_courses():
    Course.objects.update(title="Renamed")


def fail():
    raise RuntimeError


def test_a_chore_runs_when_due_in_its_own_organization_even_if_another_fails(school, other_school):
    now = timezone.now()
    chores.schedule(fail, now)
    chores.schedule(rename_courses, now + timedelta(hours=1))
    chores.schedule(rename_courses, now + timedelta(hours=1))

    chores.run_due(now + timedelta(minutes=30))
    assert Course.objects.get().title == "Pottery 101"

    chores.run_due(now + timedelta(hours=2))
    assert Course.objects.get().title == "Renamed"
    with enter(other_school.organization):
        assert Course.objects.get().title == "Pottery 101"
    assert [chore.function.rsplit(".")[-1] for chore in Chore.objects.all()] == ["fail"]


def test_a_connection_given_back_in_mid_transaction_serves_the_next_request(school):
    def abandon():
        with enter(school.organization), transaction.atomic():
            Course.objects.update(title="Abandoned")
            connection.close()

    def titles():
        with enter(school.organization), closing(connection):
            return [course.title for course in Course.objects.all()]

    with ThreadPoolExecutor(1) as thread:
        thread.submit(abandon).result()
        for _ in range(connection.pool.max_size):
            assert thread.submit(titles).result() == ["Pottery 101"]
