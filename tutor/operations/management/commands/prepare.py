from typing import Any

from django.core.checks import Tags
from django.core.management.base import BaseCommand, CommandError, CommandParser

from retrieval.index.api import ModelUnavailable, prepare_models
from tutor.operations import preflight, secret_keys
from tutor.operations.migrating import migrate


class Command(BaseCommand):
    help = "Update the database and fetch the search models. `serve` does this at every start."
    requires_system_checks = (Tags.security,)  # The others import every view, which would slow each start.

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("--multilingual", action="store_true", help="fetch the models for other languages too")
        parser.add_argument(
            "--new-secret-key",
            action="store_true",
            help="accept a changed secret key. Stored secrets are lost: second factors, single sign-on's client "
            "secrets and open invitations",
        )

    def handle(self, *args: Any, multilingual: bool, new_secret_key: bool, **options: Any) -> None:
        migrate()
        if new_secret_key:
            secret_keys.adopt()
        preflight.require_all_parts()
        try:
            prepare_models(multilingual=multilingual)
        except ModelUnavailable as error:
            raise CommandError(error) from error
