import re
from collections.abc import Callable
from urllib.parse import urlsplit

from django.conf import settings
from django.db.models import Q
from django.http import Http404, HttpRequest, HttpResponseBase
from django.http.request import split_domain_port

from tenants.context import enter
from tenants.models import Domain, Organization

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
            if on_root and key:
                organization = Organization.objects.filter(slug=key["slug"]).first()
            else:
                organization = organization_at(host, root)
        if not organization:
            if not on_root:
                raise Http404
            request.urlconf = settings.PUBLIC_SCHEMA_URLCONF
        request.organization = organization  # type: ignore[attr-defined]
        with enter(organization):
            return self.get_response(request)


def organization_at(host: str, root: str) -> Organization | None:
    named = Q(id__in=Domain.objects.filter(domain=host).values("tenant"))
    if host.endswith(f".{root}"):
        named |= Q(slug=host.removesuffix(f".{root}"))
    return Organization.objects.filter(named).first()
