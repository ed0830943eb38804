"""Brings the shared schema and every organization's up to date, skipping those that are."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache

from django.core.management import call_command
from django.db import DatabaseError, connection, transaction
from django.db.migrations.loader import MigrationLoader
from django_tenants.utils import get_public_schema_name
from psycopg.errors import FeatureNotSupported, InsufficientPrivilege, UndefinedFile

from tenants.locks import wait_for_turn
from tenants.models import Organization
from tutor.local.errors import CannotStart, in_one_line

Migrations = set[tuple[str, str]]

SCHEMAS_PER_QUERY = 100


def migrate() -> None:
    """Safe to interrupt and to run on several machines at once: each schema is done whole or not at all."""
    known = known_migrations()
    public = get_public_schema_name()
    applied = applied_migrations([public]).get(public, set())
    if {app for app, _ in applied - known} & {app for app, _ in known}:
        raise CannotStart("A newer version of Course Tutor has used this database. Upgrade, or restore a backup.")
    if known - applied:
        print("Updating the database ...", file=sys.stderr)
        with _lacks_explained():
            _migrate_schema(public)

    schemas = list(Organization.objects.order_by("created_at").values_list("schema_name", flat=True))
    applied_in = applied_migrations(schemas)
    behind = [schema for schema in schemas if known - applied_in.get(schema, set())]
    for number, schema in enumerate(behind, start=1):
        print(f"Updating organization {number} of {len(behind)} ...", file=sys.stderr)
        with _lacks_explained():
            _migrate_schema(schema)


def shared_schema_is_current() -> bool:
    public = get_public_schema_name()
    return known_migrations() <= applied_migrations([public]).get(public, set())


@cache
def known_migrations() -> Migrations:
    return set(MigrationLoader(None).disk_migrations)


def applied_migrations(schemas: list[str]) -> dict[str, Migrations]:
    applied: dict[str, Migrations] = {}
    with connection.cursor() as cursor:
        cursor.execute(
            "SELECT schemaname FROM pg_tables WHERE tablename = 'django_migrations' AND schemaname = ANY(%s)", [schemas]
        )
        begun = [schema for (schema,) in cursor.fetchall()]
        for start in range(0, len(begun), SCHEMAS_PER_QUERY):
            batch = begun[start : start + SCHEMAS_PER_QUERY]
            selects = (f"SELECT %s, app, name FROM {connection.ops.quote_name(one)}.django_migrations" for one in batch)
            cursor.execute(" UNION ALL ".join(selects), batch)
            for schema, app, name in cursor.fetchall():
                applied.setdefault(schema, set()).add((app, name))
    return applied


@contextmanager
def _lacks_explained() -> Iterator[None]:
    try:
        yield
    except DatabaseError as error:
        if not isinstance(error.__cause__, InsufficientPrivilege | FeatureNotSupported | UndefinedFile):
            raise
        raise CannotStart(
            f"Could not update the database: {in_one_line(error)}. The role in DATABASE_URL must own the database, "
            "and a superuser must have run CREATE EXTENSION vector in it."
        ) from error


# Left alone, Django commits a migration before it records it, and a kill between the two fails every later run.
@transaction.atomic
def _migrate_schema(schema: str) -> None:
    wait_for_turn("migration", schema)
    if schema != get_public_schema_name():
        with connection.cursor() as cursor:
            cursor.execute(f"CREATE SCHEMA IF NOT EXISTS {connection.ops.quote_name(schema)}")
    call_command("migrate_schemas", schema_name=schema, interactive=False, verbosity=0)
