import re
from collections.abc import Callable
from urllib.parse import urlsplit

from django.conf import settings
from django.db.models import Q, QuerySet, Subquery
from django.http import Http404, HttpRequest, HttpResponseBase
from django.http.request import split_domain_port

from tenants.context import enter, give_back_connection
from tenants.models import Domain, Organization
from tenants.prepared import first, prepared

LOOPBACK = ("localhost", "127.0.0.1", "[::1]")
KEY_PREFIX = "ct"
BEARER = re.compile(rf"(?i:Bearer) +{KEY_PREFIX}_(?P<slug>[a-z0-9-]+)_")


class OrganizationMiddleware:
    """Runs the request inside the organization that its host names or, for the root host's API, its key."""

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponseBase]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponseBase:
        host, _ = split_domain_port(request.get_host())
        root = urlsplit(settings.TUTOR_URL).hostname or ""
        on_root = host == root or host in LOOPBACK
        key = BEARER.match(request.headers.get("Authorization", "")) if request.path.startswith("/api/") else None
        with enter(None):
            organization = first(with_slug(key["slug"])) if on_root and key else organization_at(host, root)
        give_back_connection()
        if not organization:
            if not on_root:
                raise Http404
            request.urlconf = settings.PUBLIC_SCHEMA_URLCONF
        request.organization = organization  # type: ignore[attr-defined]
        with enter(organization):
            return self.get_response(request)


def organization_at(host: str, root: str) -> Organization | None:
    return first(with_domain_or_slug(host, host.removesuffix(f".{root}") if host.endswith(f".{root}") else None))


@prepared
def with_slug(slug: str) -> QuerySet[Organization]:
    return Organization.objects.filter(slug=slug)


@prepared
def with_domain_or_slug(domain: str, slug: str) -> QuerySet[Organization]:
    # With IN for this subquery, PostgreSQL would read every organization.
    owner = Subquery(Domain.objects.filter(domain=domain).values("tenant"))
    return Organization.objects.filter(Q(id=owner) | Q(slug=slug)).order_by("id")
