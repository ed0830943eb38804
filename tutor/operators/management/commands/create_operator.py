import secrets
from typing import Any
from urllib.parse import urlsplit

from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.management.base import BaseCommand, CommandError, CommandParser
from django.core.validators import validate_email

from accounts.models import Member, Role
from tenants.models import Domain
from tutor.local.folders import default_url


class Command(BaseCommand):
    help = "Make an operator and print a password for them. For an existing one, replace the password."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("email")
        parser.add_argument("--disable", action="store_true", help="take their access away instead")

    def handle(self, *args: Any, email: str, disable: bool, **options: Any) -> None:
        email = email.strip().lower()
        try:
            validate_email(email)
        except ValidationError:
            raise CommandError(f"“{email}” is not an email address.") from None
        if disable:
            if not Member.objects.filter(email=email).update(is_active=False):
                raise CommandError(f"No operator has the address {email}.")
            return
        operator = Member.objects.filter(email=email).first() or Member(email=email, role=Role.OPERATOR)
        password = secrets.token_urlsafe(18)
        operator.set_password(password)
        operator.is_active = True
        operator.save()
        self.stdout.write(f"Sign in at {address_of_pages()} as {email}\nPassword (shown once): {password}")


def address_of_pages() -> str:
    if Domain.objects.filter(domain=urlsplit(settings.TUTOR_URL).hostname).exists():
        return (
            f"{default_url(settings.DATA_DIR)}/admin/ (the web server's own port, as an organization has the root host)"
        )
    return f"{settings.TUTOR_URL}/admin/"
