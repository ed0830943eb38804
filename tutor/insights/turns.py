from uuid import UUID

from django.db import connection


def take_turn(course_id: UUID) -> None:
    """Until the transaction ends, nobody else groups, answers or counts this course's questions."""
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_xact_lock(hashtextextended(%s, 0))", [f"insights {course_id}"])
