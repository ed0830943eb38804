from django.db import connection


def lock(subject: str, key: object = "") -> None:
    """Take turns with other transactions on the same subject, without holding up readers or writers of any row."""
    with connection.cursor() as cursor:
        cursor.execute("SELECT pg_advisory_xact_lock(hashtextextended(%s, 0))", [f"billing {subject} {key}"])
