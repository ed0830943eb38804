"""/healthz, /readyz and /metrics. They answer before the host is looked at, since monitors call by address."""

import logging
from collections.abc import Callable

from django.conf import settings
from django.core.cache import cache
from django.core.files.storage import default_storage
from django.db import DatabaseError, connection
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase, JsonResponse
from django.utils.crypto import constant_time_compare
from prometheus_client import CONTENT_TYPE_LATEST

from tenants.context import enter
from tutor.operations import migrating, prometheus

logger = logging.getLogger(__name__)


def health(request: HttpRequest) -> HttpResponse:
    try:
        with connection.cursor() as cursor:
            cursor.execute("SELECT 1")
    except DatabaseError:
        return HttpResponse("The database cannot be reached.\n", content_type="text/plain", status=503)
    return HttpResponse("ok\n", content_type="text/plain")


def _valkey_answers() -> bool:
    cache.get("readiness")
    return True


def _storage_answers() -> bool:
    """Listing fails on a missing bucket or a wrong key, where asking for one file would merely find none."""
    try:
        default_storage.listdir("readiness")
    except FileNotFoundError:  # A local folder exists only once it holds a file.
        return True
    return True


PARTS: dict[str, Callable[[], bool]] = {
    "database": migrating.shared_schema_is_current,
    "valkey": _valkey_answers,
    "storage": _storage_answers,
}


def readiness(request: HttpRequest) -> HttpResponse:
    def works(part: str) -> bool:
        try:
            return PARTS[part]()
        except Exception:  # Each client has its own exceptions, and any of them means "not ready".
            logger.exception("The %s is not ready", part)
            return False

    parts = {part: works(part) for part in PARTS}
    return JsonResponse(parts, status=200 if all(parts.values()) else 503)


def metrics(request: HttpRequest) -> HttpResponse:
    if not settings.METRICS_TOKEN:
        raise Http404
    if not constant_time_compare(request.headers.get("Authorization", ""), f"Bearer {settings.METRICS_TOKEN}"):
        return HttpResponse(status=401, headers={"WWW-Authenticate": "Bearer"})
    return HttpResponse(prometheus.exposition(), content_type=CONTENT_TYPE_LATEST)


PROBES = {"/healthz": health, "/readyz": readiness, "/metrics": metrics}


class ProbeMiddleware:
    def __init__(self, get_response: Callable[[HttpRequest], HttpResponseBase]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponseBase:
        if probe := PROBES.get(request.path):
            with enter(None):
                return probe(request)
        return self.get_response(request)
