"""The `course-tutor` command."""

import os
import sys

from django.core.exceptions import ImproperlyConfigured
from django.core.management import execute_from_command_line

from retrieval.programs import ProgramUnavailable
from tutor.local.embedded import available_for
from tutor.local.errors import CannotStart


def main() -> None:
    os.environ["DJANGO_SETTINGS_MODULE"] = "tutor.site.settings"
    try:
        with available_for(sys.argv[1:]):
            execute_from_command_line()
    except (CannotStart, ImproperlyConfigured, ProgramUnavailable) as error:
        sys.exit(str(error))


if __name__ == "__main__":
    main()
