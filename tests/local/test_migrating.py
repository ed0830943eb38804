import pytest
from django.db import connection
from django.db.migrations.recorder import MigrationRecorder
from django.test.utils import CaptureQueriesContext

from tenants.context import enter
from tenants.models import Organization
from tests.database import execute
from tutor.local.errors import CannotStart
from tutor.operations.migrating import migrate


def tables_of(organization):
    return execute(f"SELECT tablename FROM pg_tables WHERE schemaname = '{organization.schema_name}' ORDER BY 1")


def organization_without_tables(slug):
    organization = Organization(slug=slug, name=slug)
    organization.auto_create_schema = False
    organization.save()
    return organization


def test_schemas_that_are_current_are_only_read(database):
    with CaptureQueriesContext(connection) as queries:
        migrate()
    statements = [query["sql"] for query in queries if not query["sql"].startswith("SET")]
    assert len(statements) == 5
    assert all(statement.startswith("SELECT") for statement in statements)


def test_an_interrupted_migration_resumes_where_it_stopped(database, capsys):
    first, second = organization_without_tables("first"), organization_without_tables("second")

    def interrupt(run, sql, values, *more):
        """At the worst moment: the tables are made, and their migration is about to be recorded."""
        recording = sql.startswith('INSERT INTO "django_migrations"') and "accounts" in values
        if recording and connection.schema_name == second.schema_name:
            raise KeyboardInterrupt
        return run(sql, values, *more)

    with pytest.raises(KeyboardInterrupt), connection.execute_wrapper(interrupt), enter(None):
        migrate()
    complete = tables_of(Organization.objects.get(slug="north"))
    assert (tables_of(first), tables_of(second)) == (complete, [])

    capsys.readouterr()
    migrate()
    assert capsys.readouterr().err == "Updating organization 1 of 1 ...\n"
    assert tables_of(second) == complete


def test_a_database_from_a_newer_version_is_refused(database):
    recorder = MigrationRecorder(connection)
    recorder.record_applied("tenants", "9999_from_the_future")
    try:
        with pytest.raises(CannotStart, match="newer version"):
            migrate()
    finally:
        recorder.record_unapplied("tenants", "9999_from_the_future")
