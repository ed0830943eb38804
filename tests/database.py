"""Real Postgres and Valkey for the test run. Tests commit, as streams and jobs need, and are cleaned up after."""

import shutil

import pytest
from django.core.cache import cache
from django.core.management import call_command
from django.db import connection

from tenants import metrics
from tenants.models import Organization
from tests.environment import DATA_DIR
from tutor.local import postgres, valkey
from tutor.site.celery import app as celery_app


def execute(sql):
    with connection.cursor() as cursor:
        cursor.execute(sql)
        return cursor.fetchall() if cursor.description else None


@pytest.fixture(scope="session")
def django_db_setup(django_db_blocker):
    """Two organizations, made once. Yields the SQL that puts every table back to how it then was."""
    with postgres.running(DATA_DIR, durable=False), valkey.running(DATA_DIR), django_db_blocker.unblock():
        call_command("migrate_schemas", shared=True, verbosity=0)
        Organization.objects.create(slug="north", name="North College")
        Organization.objects.create(slug="south", name="South Academy")
        tables = execute("""
            SELECT format('%I.%I', schemaname, tablename) FROM pg_tables
            WHERE (schemaname = 'public' OR schemaname LIKE 'org_%') AND tablename NOT LIKE 'django_migrations'
        """)
        execute("CREATE SCHEMA pristine")
        restore = [f"DELETE FROM {table}" for (table,) in tables]
        for number, (table,) in enumerate(tables):
            if execute(f"SELECT 1 FROM {table} LIMIT 1"):
                execute(f"CREATE TABLE pristine.t{number} AS TABLE {table}")
                restore.append(f"INSERT INTO {table} TABLE pristine.t{number}")
        yield "; ".join(["BEGIN", "SET LOCAL session_replication_role = replica", *restore, "COMMIT"])
        metrics.send()
        connection.close()
        connection.close_pool()


@pytest.fixture
def database(django_db_setup, settings):
    """Jobs run at once, in the process that queues them."""
    settings.PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
    celery_app.conf.update(CELERY_TASK_ALWAYS_EAGER=True, CELERY_TASK_EAGER_PROPAGATES=True)
    yield
    connection.set_schema_to_public()
    execute(django_db_setup)
    for (schema,) in execute("""
        SELECT nspname FROM pg_namespace
        WHERE nspname LIKE 'org_%' AND nspname NOT IN (SELECT schema_name FROM tenants_organization)
    """):
        execute(f"DROP SCHEMA {schema} CASCADE")
    cache.clear()
    shutil.rmtree(settings.MEDIA_ROOT, ignore_errors=True)
