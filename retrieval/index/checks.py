"""`course-tutor check --database default` reports indexes that another model or chunker made."""

from collections.abc import Sequence
from typing import Any

from django.core import checks
from django.db import connection

from retrieval.index.generations import is_outdated
from retrieval.index.models import Generation
from tenants.context import enter
from tenants.models import Organization


def check_generations(databases: Sequence[str] | None = None, **options: Any) -> list[checks.CheckMessage]:
    if not databases or not is_migrated(Organization._meta.db_table):
        return []
    return [
        warning
        for organization in Organization.objects.only("slug", "schema_name", "time_zone")
        for warning in warnings_for(organization)
    ]


def warnings_for(organization: Organization) -> list[checks.CheckMessage]:
    with enter(organization):
        serving = Generation.objects.filter(role=Generation.Role.SERVING)
        outdated = [*filter(is_outdated, serving)] if is_migrated(Generation._meta.db_table) else []
    if not outdated:
        return []
    made_by = "; ".join(sorted({f"{each.embedder} and chunker {each.chunker}" for each in outdated}))
    message = f"{len(outdated)} of the courses of {organization.slug} are still searched with {made_by}."
    return [checks.Warning(message, hint=f"Run: course-tutor reindex {organization.slug}", id="index.W001")]


def is_migrated(table: str) -> bool:
    """Migrating runs the database checks too, before the tables exist."""
    with connection.cursor() as cursor:
        cursor.execute("SELECT to_regclass(%s)", [table])
        return cursor.fetchone()[0] is not None
