"""Limits on a document's readers that were sent where they have no effect, told apart from a caller's own data."""

import re
from collections.abc import Collection, Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from django.core.exceptions import ValidationError
from django.utils import timezone
from django.utils.dateparse import parse_datetime

from tutor.courses.models import Course, Kind
from tutor.site.slips import spelling

SHUT_IF_TRUE = ("hidden", "private", "draft", "staff_only")
SHUT_IF_FALSE = ("visible", "public", "published")
# What other products call the fields that keep a document from learners.
OTHER_NAMES = {
    **dict.fromkeys((*SHUT_IF_TRUE, *SHUT_IF_FALSE, "access", "audience"), "visibility"),
    **dict.fromkeys(("available_from", "publish_at", "unlock_at"), "release_at"),
    "group_ids": "groups",
    "answer_key": "kind",
}
# By a name's spelling, the field that it stands for.
ACCESS_FIELDS = {spelling(name): field for other, field in OTHER_NAMES.items() for name in (other, field)}
TRUE, FALSE = ("true", "yes", "1"), ("false", "no", "0")
SWITCHES = {
    **dict.fromkeys(map(spelling, (*SHUT_IF_TRUE, "answer_key")), TRUE),
    **dict.fromkeys((*SHUT_IF_FALSE, "visibility"), FALSE),
}
NOT_FOR_LEARNERS = re.compile(
    "(staff|instructor|teacher|faculty|ta|(teaching)?assistant|admin"
    "|private|hidden|internal|restricted|confidential|draft|unpublished)s?(only)?"
)
AN_ID = re.compile("[0-9a-f]{32}")
EPOCH = re.compile(r"(?P<seconds>\d{10})(?:\d{3})?(?:\.\d+)?")  # Perhaps in milliseconds.


@dataclass(frozen=True)
class Limit:
    path: str  # Where it was found, such as "metadata.hidden".
    field: str  # Where it would have taken effect.


def refuse_limits_in_metadata(course: Course, details: Mapping[str, Any]) -> None:
    if not details.get("metadata"):
        return
    groups = {spelling(name) for name in course.groups.values_list("name", flat=True)}
    if limit := next(limits_in(details["metadata"], besides=details, groups=groups), None):
        cause = (
            f"{limit.path!r} here would not keep the document from anyone. Send `{limit.field}` as a field of its "
            "own, beside `metadata`. With that sent, this key may stay too."
        )
        raise ValidationError({"metadata": cause})


def limits_in(
    pairs: Mapping[str, Any], *, besides: Mapping[str, Any] | None = None, groups: Collection[str] = ()
) -> Iterator[Limit]:
    """At any depth. A real field that was sent `besides` has the last word, so nothing that stands for it counts."""
    settled = set(besides or ())
    if besides and (besides.get("kind") == Kind.ANSWER_KEY or "visibility" in besides):
        settled |= {"visibility", "kind"}
    waiting = list(pairs.items())
    while waiting:
        path, value = waiting.pop()
        if isinstance(value, dict):
            waiting += [(f"{path[-50:]}.{name}", inner) for name, inner in value.items()]
        elif (field := field_limited(path.rpartition(".")[2], value, groups)) and field not in settled:
            yield Limit(path[-50:], field)
        elif isinstance(value, list):
            waiting += [(path, inner) for inner in value if isinstance(inner, dict | list)]


def field_limited(name: str, value: object, groups: Collection[str]) -> str | None:
    """The name alone proves little: `kind` may be "lecture", and `published` a year."""
    name = spelling(name)
    field = ACCESS_FIELDS.get(name)
    words = [spelling(str(each)) for each in (value if isinstance(value, list) else [value])]
    if value == Kind.ANSWER_KEY or (field == "kind" and spelling(Kind.ANSWER_KEY) in words):
        return "kind"
    if field == "release_at":
        limits = bool(value) if name == spelling(field) else is_to_come(value)
    elif field == "groups":
        limits = any(word and (word in groups or AN_ID.fullmatch(word)) for word in words)
    else:
        for_staff = field == "visibility" and bool(words) and all(map(NOT_FOR_LEARNERS.fullmatch, words))
        limits = for_staff or any(word in SWITCHES.get(name, ()) for word in words)
    return field if limits else None


def is_to_come(value: object) -> bool:
    if epoch := EPOCH.fullmatch(str(value)):
        return int(epoch["seconds"]) > timezone.now().timestamp()
    try:
        at = parse_datetime(str(value))
    except ValueError:
        return False
    return at is not None and at.date() >= timezone.localdate()
