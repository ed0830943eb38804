from typing import Any
from urllib.parse import urlsplit

from django.conf import settings
from django.core.exceptions import ValidationError
from django.core.management.base import BaseCommand, CommandError, CommandParser
from django.core.validators import validate_domain_name
from django.db import transaction

from tenants.models import Domain
from tutor.courses.lookups import organization_called


class Command(BaseCommand):
    help = "Give an organization a host name of its own. Its subdomain keeps working."
    requires_system_checks = ()

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("slug")
        parser.add_argument("host", nargs="?", help="Such as tutor.example.edu. Leave it out to remove the name.")

    @transaction.atomic
    def handle(self, *args: Any, slug: str, host: str | None, **options: Any) -> None:
        organization = organization_called(slug)
        Domain.objects.filter(tenant=organization).delete()
        if host:
            Domain.objects.create(tenant=organization, domain=free_host(host), is_primary=True)
        self.stdout.write(f"{organization} is at {organization.url}")


def free_host(typed: str) -> str:
    host = typed.strip().lower().removesuffix(".")
    root = urlsplit(settings.TUTOR_URL).hostname
    try:
        if host != root:  # Which may be an IP address, or a name with no dot.
            validate_domain_name(host)
    except ValidationError:
        raise CommandError(f"{typed} is not a host name. Leave out https://, the port and the path.") from None
    host = host.encode("idna").decode()  # As browsers send it.
    if host.endswith(f".{root}"):
        raise CommandError(f"{host} is a subdomain of TUTOR_URL, and those are kept for organizations' slugs.")
    if Domain.objects.filter(domain=host).exists():
        raise CommandError(f"Another organization uses {host}.")
    return host
