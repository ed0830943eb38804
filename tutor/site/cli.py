"""The `course-tutor` command."""

import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import django
from django.core.exceptions import ImproperlyConfigured
from django.core.management import execute_from_command_line, get_commands

from retrieval.programs import ProgramUnavailable
from tutor.local import embedded
from tutor.local.errors import CannotStart

NEED_NO_SERVER = {"check", "collectstatic", "compilemessages", "makemessages", "restore", "serve", "spectacular"}


@contextmanager
def servers_for(arguments: Sequence[str]) -> Iterator[None]:
    """Let a management command work whether or not `serve` is running."""
    django.setup()
    name = arguments[0] if arguments else ""
    app = get_commands().get(name)
    if not app or name in NEED_NO_SERVER or {"-h", "--help"} & set(arguments):
        yield
        return
    with embedded.available() as started:
        # Django's own commands are left to see the tables as they are, and a backup to save them as they are.
        if started and not app.startswith("django") and name != "backup":
            from tutor.operations.migrating import migrate  # Its models need `django.setup`.

            migrate()
        yield


def main() -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "tutor.site.settings"
    try:
        with servers_for(sys.argv[1:]):
            execute_from_command_line()
    except (CannotStart, ImproperlyConfigured, ProgramUnavailable) as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
