"""Every failure ends here: an RFC 9457 problem document for the API, a page for a person."""

import errno
import sys
from collections.abc import Callable, Iterator
from http import HTTPStatus
from typing import Any

from django.core.exceptions import PermissionDenied, RequestDataTooBig, ValidationError
from django.db import OperationalError
from django.http import Http404, HttpRequest, HttpResponse, HttpResponseBase, JsonResponse
from django.template.loader import render_to_string
from django.utils.translation import gettext as _
from psycopg.errors import DiskFull
from redis import RedisError
from rest_framework import exceptions
from rest_framework.serializers import ChoiceField, as_serializer_error

from retrieval.files import StorageFull
from tenants.problems import Problem

CHOICES_LISTED = 20


def failure(
    request: HttpRequest, status: int, code: str, detail: str, *, retry_after: float | None = None, **more: object
) -> HttpResponse:
    problem = {"type": "about:blank", "title": HTTPStatus(status).phrase, "status": status, "code": code}
    problem |= {"detail": detail, **more}
    response: HttpResponse
    if request.path.startswith("/api/") or request.headers.get("X-Requested-With") == "fetch":
        response = JsonResponse(problem, status=status, content_type="application/problem+json")
    elif request.headers.get("HX-Request"):
        response = HttpResponse(detail, status=status, content_type="text/plain; charset=utf-8")
    else:
        # Rendered without the request, so that it needs no database.
        context = {**problem, "organization": getattr(request, "organization", None)}
        response = HttpResponse(render_to_string("site/error.html", context), status=status)
    if retry_after is not None:
        response["Retry-After"] = str(max(1, round(retry_after)))
    if status == HTTPStatus.UNAUTHORIZED:
        response["WWW-Authenticate"] = "Bearer"
    return response


def refusal(request: HttpRequest, problem: Problem) -> HttpResponse:
    return failure(request, problem.status, problem.code, str(problem), retry_after=problem.retry_after)


def explain(request: HttpRequest, error: Exception) -> HttpResponse | None:
    """The reply to an expected exception. Anything else is a bug, and propagates."""
    match error:
        case Problem():
            return refusal(request, error)
        case Http404():
            return not_found(request, error)
        case PermissionDenied():
            return failure(request, 403, "forbidden", str(error) or _("Your role does not allow this."))
        case ValidationError() | exceptions.ValidationError():
            causes = error.detail if isinstance(error, exceptions.ValidationError) else as_serializer_error(error)
            errors = [{"field": field, "detail": text} for field, text in flatten(causes)]
            detail = " ".join(f"{e['field']}: {e['detail']}" if e["field"] else e["detail"] for e in errors)
            return failure(request, 400, "invalid", detail, errors=errors)
        case exceptions.NotAuthenticated():
            return failure(request, 401, "not_authenticated", "Send an API key as `Authorization: Bearer KEY`.")
        case exceptions.UnsupportedMediaType():
            detail = f"{error.detail} Send JSON with the header `Content-Type: application/json`."
            return failure(request, 415, error.default_code, detail)
        case exceptions.APIException():
            code = str(getattr(error.detail, "code", error.default_code))
            wait = getattr(error, "wait", None)
            return failure(request, error.status_code, code, str(error.detail), retry_after=wait)
        case RequestDataTooBig():
            return failure(request, 413, "too_large", _("The request is too large. Send long text as a file."))
        case OSError(errno=errno.ENOSPC | errno.EDQUOT) | OperationalError(__cause__=DiskFull()):
            return refusal(request, StorageFull())
        case OperationalError() | RedisError():
            detail = _("The service cannot reach its database just now. Try again in a moment.")
            return failure(request, 503, "unavailable", detail, retry_after=5)
    return None


def flatten(errors: object, path: str = "", field: Any = None) -> Iterator[tuple[str, str]]:
    """A serializer's errors know their serializer, and following its fields finds the choices that were valid."""
    field = getattr(errors, "serializer", field)
    field = getattr(field, "child", field)
    if isinstance(errors, dict):
        for name, inner in errors.items():
            inner_path = path if name in ("non_field_errors", "__all__") else f"{path}.{name}"
            yield from flatten(inner, inner_path, getattr(field, "fields", {}).get(name, field))
    elif isinstance(errors, list):
        for inner in errors:
            yield from flatten(inner, path, field)
    elif isinstance(field, ChoiceField) and len(field.choices) <= CHOICES_LISTED:
        advice = _("Use one of: %s.") % ", ".join(map(str, field.choices))
        yield path.lstrip("."), f"{errors} {advice}"
    else:
        yield path.lstrip("."), str(errors)


def api_exception_handler(error: Exception, context: dict[str, Any]) -> HttpResponse | None:
    return explain(context["request"], error)


class ProblemMiddleware:
    def __init__(self, get_response: Callable[[HttpRequest], HttpResponseBase]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponseBase:
        return self.get_response(request)

    def process_exception(self, request: HttpRequest, exception: Exception) -> HttpResponse | None:
        return explain(request, exception)


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    return failure(request, 400, "invalid", _("The request could not be read. Check it and send it again."))


def not_found(request: HttpRequest, exception: Exception) -> HttpResponse:
    detail = _("There is nothing at this address, or it is not shared with you. Check the link, or ask who sent it.")
    if request.path.startswith("/api/") and not request.resolver_match:
        detail = (
            "There is no call at this path. Paths have no trailing slash, ids are UUIDs in lower case, "
            "and /api/v1/docs lists every call."
        )
    return failure(request, 404, "not_found", detail)


def server_error(request: HttpRequest) -> HttpResponse:
    """Also reached from middleware, which is where most requests first find the database gone."""
    if isinstance(error := sys.exception(), Exception) and (explained := explain(request, error)):
        return explained
    return failure(request, 500, "server_error", _("Something went wrong on our side. Try again in a moment."))


def csrf_failure(request: HttpRequest, reason: str = "") -> HttpResponse:
    return failure(request, 403, "csrf", _("This form has expired. Go back, reload the page and send it again."))
