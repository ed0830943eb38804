"""The command lines of the application's processes."""

import sys

# -P keeps the current folder, which may hold an `accounts` or `tutor` of its own, off the import path.
PYTHON = [sys.executable, "-P"]
CELERY = [*PYTHON, "-W", "ignore:You're running the worker", "-m", "celery", "--quiet", "--app", "tutor.site.celery"]


def web(host: str, port: int, *, seconds_to_finish: int) -> list[str]:
    return [*PYTHON, "-m", "tutor.local.web", host, str(port), str(seconds_to_finish)]


def worker() -> list[str]:
    """At a low priority, so that indexing takes only the CPU time that answers leave."""
    return ["nice", "-n", "15", *CELERY, "worker", "--without-gossip", "--without-mingle", "--without-heartbeat"]


def scheduler() -> list[str]:
    """Without Django's checks, which would import every view into a process that only keeps time."""
    return ["env", "CELERY_SKIP_CHECKS=1", *CELERY, "beat"]


def management(*arguments: str) -> list[str]:
    return [*PYTHON, "-m", "tutor.site.cli", *arguments]
