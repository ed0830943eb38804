"""The `course-tutor` command."""

import errno
import os
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from importlib.metadata import version

import django
from django.core.exceptions import ImproperlyConfigured
from django.core.management import execute_from_command_line, get_commands, load_command_class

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
        from tutor.operations import migrating, preflight  # Their models need `django.setup`.

        preflight.reach_database()
        # Django's own commands are left to see the tables as they are, and a backup to save them as they are.
        if not app.startswith("django") and name not in ("backup", "prepare"):
            if started:
                migrating.migrate()
            preflight.require_prepared_database()
        yield


def overview() -> str:
    """Django's own would bury the product's commands among some fifty of its own and its libraries'."""
    django.setup()
    own = {name: app for name, app in sorted(get_commands().items()) if app.startswith(("billing", "tutor."))}
    lines = [f"  {name:<17}{load_command_class(app, name).help}" for name, app in own.items()]
    more = "`course-tutor COMMAND --help` gives a command's options, and `course-tutor help --commands` adds Django's."
    return "\n".join(["Usage: course-tutor COMMAND [OPTIONS]", "", *lines, "", more])


def main() -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "tutor.site.settings"
    try:
        match sys.argv[1:]:
            case [] | ["help" | "--help" | "-h"]:
                print(overview())
            case ["version" | "--version"]:
                print(version("course-tutor"))
            case arguments:
                with servers_for(arguments):
                    execute_from_command_line()
    except (CannotStart, ImproperlyConfigured, ProgramUnavailable) as error:
        sys.exit(str(error))
    except OSError as error:
        if not error.filename or error.errno not in (errno.EACCES, errno.EPERM, errno.EROFS, errno.ENOSPC):
            raise
        sys.exit(
            f"Cannot use {error.filename}: {error.strerror}. "
            "TUTOR_DATA_DIR and TUTOR_CACHE_DIR must belong to this user, and have room."
        )


if __name__ == "__main__":
    main()
