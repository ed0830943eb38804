from django.db import connection


def wait_for_turn(subject: str, key: object = "", *, shared: bool = False) -> None:
    """Take turns with other transactions on the same subject, without holding up readers or writers of any row.

    Turns span all organizations, so a key is an id or names its organization. Shared turns exclude only the others.
    """
    function = "pg_advisory_xact_lock_shared" if shared else "pg_advisory_xact_lock"
    with connection.cursor() as cursor:
        cursor.execute(f"SELECT {function}(hashtextextended(%s, 0))", [f"{subject} {key}"])
