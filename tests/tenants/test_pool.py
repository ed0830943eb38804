"""Which of the pool's connections serves an organization."""

from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from django.db import connection

from tenants.backend import base
from tenants.context import enter
from tests.live import wait_for


@pytest.fixture
def backend_for():
    """The PostgreSQL process that a request of this school gets, from several idle ones that have served nobody."""
    pool = connection.pool
    for each in [pool.getconn() for _ in range(3)]:
        pool.putconn(each)
    base.schemas_served.clear()

    def backend(school):
        with enter(school.organization), closing(connection), connection.cursor() as cursor:
            return cursor.execute("SELECT pg_backend_pid()").fetchone()[0]

    with ThreadPoolExecutor(1) as thread:
        yield lambda school: thread.submit(backend, school).result()


def test_each_organization_keeps_to_a_connection_of_its_own(school, other_school, backend_for):
    first, other, *later = map(backend_for, [school, other_school] * 4)
    assert first != other
    assert later == [first, other] * 3


def test_a_connection_that_has_served_too_many_organizations_is_ended(school, backend_for, monkeypatch):
    worn = backend_for(school)
    monkeypatch.setattr(base, "MOST_SCHEMAS_A_CONNECTION", 0)
    assert backend_for(school) == worn

    with connection.cursor() as cursor:
        wait_for(lambda: not cursor.execute("SELECT FROM pg_stat_activity WHERE pid = %s", [worn]).rowcount, 10)
    assert backend_for(school) != worn
