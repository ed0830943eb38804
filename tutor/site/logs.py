"""JSON logs that hold no key, token, cookie, prompt, question or document text, at any level."""

import json
import logging
import re
import time
import traceback
import uuid
from collections.abc import Callable
from contextvars import ContextVar
from datetime import UTC, datetime
from typing import Any

from django.db import connection
from django.http import HttpRequest, HttpResponseBase

logger = logging.getLogger(__name__)
request_id: ContextVar[str | None] = ContextVar("request_id", default=None)

STACK_DEPTH = 20
OWN_PACKAGES = ("accounts", "billing", "retrieval", "tenants", "tutor")


class JsonFormatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        entry: dict[str, object] = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname,
            "logger": record.name,
            "message": message_of(record),
            "request": request_id.get(),
            "organization": schema_of(record),
        }
        if record.exc_info and (error := record.exc_info[1]):
            entry["errors"] = describe(error)
        return json.dumps(entry)


def schema_of(record: logging.LogRecord) -> str | None:
    """Django reports a failed request after its organization has been left, but with the request."""
    if organization := getattr(getattr(record, "request", None), "organization", None):
        return str(organization.schema_name)
    return getattr(record, "organization", None) or getattr(connection, "schema_name", None)


def summary(request: HttpRequest, status: int) -> str:
    return f"{request.method} /{request.resolver_match.route if request.resolver_match else '?'} {status}"


def message_of(record: logging.LogRecord) -> str:
    """A library's message is left unfilled: it may quote a path with a link, a job's arguments or an exception."""
    package = record.name.partition(".")[0]
    if package in OWN_PACKAGES:
        return record.getMessage()
    if record.name == "django.request" and hasattr(record, "request") and hasattr(record, "status_code"):
        return summary(record.request, record.status_code)
    if package == "asyncio":  # It fills in a callback's arguments and a task's exception by itself.
        return re.split(r"[(\n]", str(record.msg))[0]
    return str(record.msg)


def describe(error: BaseException) -> list[dict[str, object]]:
    """The type and stack of an exception and its causes. Their messages are left out: they may quote input."""
    chain: list[BaseException] = []
    link: BaseException | None = error
    while link and link not in chain:
        chain.append(link)
        link = link.__cause__ or link.__context__
    return [
        {
            "type": f"{type(link).__module__}.{type(link).__qualname__}",
            "stack": [
                f"{at.filename}:{at.lineno} {at.name}" for at in traceback.extract_tb(link.__traceback__, -STACK_DEPTH)
            ],
        }
        for link in chain
    ]


def logging_config(level: str) -> dict[str, Any]:
    """`level` applies to our own loggers. Libraries stay at WARNING: below it they print prompts and SQL."""
    return {
        "version": 1,
        "disable_existing_loggers": False,
        "formatters": {"json": {"()": JsonFormatter}},
        "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "json"}},
        "root": {"handlers": ["stderr"], "level": "WARNING"},
        "loggers": {
            **{name: {"level": level} for name in OWN_PACKAGES},
            **{name: {"level": "WARNING"} for name in ("anthropic", "httpx2", "httpcore2", "stripe")},
            "django": {"handlers": [], "level": "WARNING"},
            "django.request": {"level": "ERROR"},
        },
    }


class RequestLogMiddleware:
    """Gives each request an id, and logs its route rather than its path."""

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponseBase]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponseBase:
        started, identifier = time.perf_counter(), uuid.uuid4().hex
        request_id.set(identifier)
        response = self.get_response(request)
        response["X-Request-Id"] = identifier
        milliseconds = 1000 * (time.perf_counter() - started)
        logger.info("%s %.0f ms", summary(request, response.status_code), milliseconds, extra={"request": request})
        return response
