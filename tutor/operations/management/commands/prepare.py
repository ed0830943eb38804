from typing import Any

from django.core.checks import Tags
from django.core.management.base import BaseCommand, CommandError, CommandParser

from retrieval.index.api import ModelUnavailable, prepare_models
from tutor.operations.migrating import migrate


class Command(BaseCommand):
    help = "Update the database and fetch the search models. `serve` does this at every start."
    requires_system_checks = (Tags.security,)  # The others import every view, which would slow each start.

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--multilingual", action="store_true", help="fetch the models for other languages too")

    def handle(self, *args: Any, multilingual: bool, **options: Any) -> None:
        migrate()
        try:
            prepare_models(multilingual=multilingual)
        except ModelUnavailable as error:
            raise CommandError(error) from error
