from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.management.base import BaseCommand, CommandError, CommandParser

from tutor.local import embedded
from tutor.local.serving import sole_user_of
from tutor.operations import preflight
from tutor.operations.backups import BackupFailed, restore


class Command(BaseCommand):
    help = "Fill a new data folder, or an empty database, from a backup. It never overwrites a database."
    requires_system_checks = ()

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path, help="A file that `backup` made.")

    def handle(self, *args: Any, file: Path, **options: Any) -> None:
        try:
            with sole_user_of(settings.DATA_DIR), embedded.available(restoring=True):
                preflight.reach_database()
                count = restore(file)
        except BackupFailed as error:
            raise CommandError(error) from error
        except OSError as error:
            raise CommandError(f"Could not restore {file}: {error.strerror}.") from error
        self.stdout.write(f"Restored the database and {count} stored files. Start with: course-tutor serve")
