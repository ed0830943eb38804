from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser
from django.db import transaction

from accounts import audit
from accounts.credentials import end_access, lock
from accounts.links import sign_in_link
from accounts.models import Member
from tenants.context import enter
from tutor.courses.lookups import organization_called


class Command(BaseCommand):
    help = "Print a one-time sign-in link for a member, such as an only owner who is locked out."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("slug")
        parser.add_argument("email")
        parser.add_argument(
            "--reset", action="store_true", help="first end their password, second factor, sessions and keys"
        )

    def handle(self, slug: str, email: str, reset: bool, **options: Any) -> None:
        organization = organization_called(slug)
        with enter(organization), transaction.atomic():
            member = Member.objects.filter(email=email.strip().lower(), is_active=True).first()
            if not member:
                raise CommandError(f"{organization.name} has no member {email}.")
            if reset:
                end_access(lock(member))
            audit.record(
                "member.access_reset" if reset else "member.link_made", by=None, target=member, source="operator"
            )
            self.stdout.write(sign_in_link(member))
