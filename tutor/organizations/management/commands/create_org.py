import json
from typing import Any

from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.management.base import BaseCommand, CommandError, CommandParser
from django.db import transaction

from accounts.keys import create_key
from accounts.links import sign_in_link
from accounts.roles import first_owner
from billing.limits import set_by_hand
from tenants.context import enter
from tenants.problems import Problem
from tutor.organizations.provisioning import provision

LABELS = {"url": "Address", "login_url": "Sign in (works once)", "api_url": "API", "api_key": "API key (shown once)"}
OPTIONS = {"name": "--name", "monthly_questions": "--questions", "stripe_customer": "--stripe-customer"}


def with_options_named(error: ValidationError) -> str:
    if not hasattr(error, "error_dict"):
        return " ".join(error.messages)
    return " ".join(f"{OPTIONS.get(field, field)}: {' '.join(causes)}" for field, causes in error.message_dict.items())


class Command(BaseCommand):
    help = "Make an organization, and print a sign-in link and an API key for its owner."
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("slug", help="its subdomain")
        parser.add_argument("--owner", required=True, metavar="EMAIL")
        parser.add_argument("--name", help="as pages show it; by default, made from the slug")
        parser.add_argument("--questions", type=int, metavar="N", help="a monthly limit, in place of a plan's")
        parser.add_argument("--stripe-customer", metavar="ID")
        parser.add_argument("--json", action="store_true")

    def handle(self, *args: Any, **options: Any) -> None:
        try:
            made = self.create(**options)
        except ValidationError as error:
            raise CommandError(with_options_named(error)) from None
        except Problem as error:
            raise CommandError(str(error)) from None
        lines = (f"{label}: {made[name]}" for name, label in LABELS.items())
        self.stdout.write(json.dumps(made) if options["json"] else "\n".join(lines))

    @transaction.atomic
    def create(self, slug: str, owner: str, name: str | None, **options: Any) -> dict[str, str]:
        organization = provision(slug, name or slug.replace("-", " ").title(), owner)
        with enter(organization):
            set_by_hand(questions=options["questions"], stripe_customer=options["stripe_customer"])
            member = first_owner()
            return {
                "url": organization.url,
                "login_url": sign_in_link(member),
                "api_url": f"{settings.TUTOR_URL}/api/v1",
                "api_key": create_key(member, "First key")[1],
            }
