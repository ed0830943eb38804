"""Finds a wrong setting while its cause can still be printed: once running, logs leave out exceptions' messages."""

import os

from django.conf import settings
from django.db import connection

from tutor.local.errors import CannotStart, in_one_line
from tutor.operations import migrating, probes, secret_keys

OLDEST_PGVECTOR = [0, 8]


def reach_database() -> None:
    try:
        connection.ensure_connection()
    except Exception as error:  # Django, psycopg and the resolver each have their own.
        remedy = "Set DATABASE_URL, or run `serve` whole" if settings.EMBEDDED_DATABASE else "Check DATABASE_URL"
        raise CannotStart(f"Cannot connect to PostgreSQL: {in_one_line(error)}. {remedy}.") from error


def require_prepared_database() -> None:
    if not migrating.shared_schema_is_current():
        raise CannotStart(
            "The database is not ready for this version. If `serve` is starting, wait until it says that "
            "it is running. Otherwise run `course-tutor prepare`."
        )
    secret_keys.require_the_same()


def require_all_parts() -> None:
    reach_database()
    require_prepared_database()
    with connection.cursor() as cursor:
        cursor.execute("SELECT extversion FROM pg_extension WHERE extname = 'vector'")
        (version,) = cursor.fetchone()
    if [int(part) for part in version.split(".")[:2]] < OLDEST_PGVECTOR:
        raise CannotStart(
            f"pgvector {version} is too old. Install a current one, and run: ALTER EXTENSION vector UPDATE"
        )
    store = "the TUTOR_S3_ settings" if settings.S3_BUCKET else "TUTOR_DATA_DIR"
    for part, name, setting in (("valkey", "Valkey", "REDIS_URL"), ("storage", "the file storage", store)):
        try:
            probes.PARTS[part]()
        except Exception as error:  # Each client has its own exceptions.
            raise CannotStart(f"Cannot use {name}: {in_one_line(error)}. Check {setting}.") from error
    uploads = settings.MEDIA_ROOT if settings.MEDIA_ROOT.exists() else settings.DATA_DIR
    if not settings.S3_BUCKET and not os.access(uploads, os.W_OK):
        raise CannotStart(f"This user cannot write uploads to {uploads}. Change its owner, or set TUTOR_DATA_DIR.")
