"""The OpenAPI schema's common parts, and the page that shows it."""

from typing import Any

from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.http import require_safe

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
