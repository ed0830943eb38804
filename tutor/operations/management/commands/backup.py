from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser

from tutor.operations.backups import BackupFailed, back_up


class Command(BaseCommand):
    help = "Save the database, the stored files and the secret key to one ZIP file. The server may be running."
    requires_system_checks = ()

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("file", type=Path, help="The file to create.")

    def handle(self, *args: Any, file: Path, **options: Any) -> None:
        try:
            count = back_up(file)
        except BackupFailed as error:
            raise CommandError(error) from error
        except OSError as error:
            raise CommandError(f"Could not write {file}: {error.strerror}. Choose another place for it.") from error
        self.stdout.write(f"Saved the database, the secret key and {count} stored files to {file}. Keep it private.")
