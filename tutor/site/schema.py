"""The OpenAPI schema's common parts, and the page that shows it."""

from functools import cache
from typing import Any

from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils import translation
from django.views.decorators.http import require_safe
from drf_spectacular.generators import SchemaGenerator
from drf_spectacular.renderers import OpenApiJsonRenderer

TEXT = {"type": "string"}
PROBLEM = {
    "type": "object",
    "description": "An RFC 9457 problem document. `code` is stable; `detail` says what to do.",
    "required": ["type", "title", "status", "code", "detail"],
    "properties": {
        "type": TEXT,
        "title": TEXT,
        "status": {"type": "integer"},
        "code": TEXT,
        "detail": TEXT,
        "errors": {"type": "array", "items": {"type": "object", "properties": {"field": TEXT, "detail": TEXT}}},
    },
}


def add_problems(result: dict[str, Any], **hook_arguments: object) -> dict[str, Any]:
    """Any operation can fail, and all fail in one shape."""
    result["components"]["schemas"]["Problem"] = PROBLEM
    content = {"application/problem+json": {"schema": {"$ref": "#/components/schemas/Problem"}}}
    for operations in result["paths"].values():
        for operation in operations.values():
            operation["responses"].setdefault("4XX", {"description": "Refused", "content": content})
            operation["responses"].setdefault("5XX", {"description": "Failed on the server", "content": content})
    return result


@login_not_required
@require_safe
def docs_page(request: HttpRequest) -> HttpResponse:
    return render(request, "site/api_docs.html")


@cache
def schema_document() -> bytes:
    """It takes a sixth of a second to work out, and changes only with the code."""
    with translation.override(settings.LANGUAGE_CODE):
        return OpenApiJsonRenderer().render(SchemaGenerator().get_schema(public=True), renderer_context={})


@login_not_required
@require_safe
def schema(request: HttpRequest) -> HttpResponse:
    return HttpResponse(schema_document(), content_type=OpenApiJsonRenderer.media_type)
