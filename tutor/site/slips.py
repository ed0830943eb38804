"""Input that a serializer would pass over. What is left out takes its default, which is often the widest access.

A serializer can add to what is refused in two ways: `guessed_names` maps other names to its fields, and a method
`slips(body)` yields slips of its own.
"""

from collections.abc import Iterator, Mapping
from difflib import get_close_matches
from typing import Any

from django.http import QueryDict
from rest_framework import serializers
from rest_framework.request import Request

# Takes "gruops" for `groups`, but not "source_url" for `source`.
ALIKE = 0.82
# Comparing names is slow, and a body can hold a great many.
NAMES_COMPARED = 100
WHOLE_BODY = "non_field_errors"

# The field at fault, and the cause.
Slip = tuple[str, str]


def slips_in(request: Request, serializer: serializers.Serializer[Any]) -> Iterator[Slip]:
    """The most telling come first."""
    body = request.data
    # Left to itself, curl labels any body as a form, and JSON then reads as the name of one field.
    if isinstance(body, QueryDict) and next(iter(body), "").lstrip().startswith("{"):
        yield WHOLE_BODY, "The body looks like JSON. Send it with the header `Content-Type: application/json`."
    if isinstance(body, Mapping):
        if own_slips := getattr(serializer, "slips", None):
            yield from own_slips(body)
        yield from misnamed(body, serializer)
        if request.method == "PATCH" and body and body.keys().isdisjoint(serializer.fields):
            yield WHOLE_BODY, f"This would change nothing. The fields are {', '.join(serializer.fields)}."
    if isinstance(body, QueryDict):
        yield from lost_in_form(body, serializer)
    for name in request.query_params:
        if name in serializer.fields:
            yield name, "Send it in the body, not in the address."


def misnamed(body: Mapping[str, Any], serializer: serializers.Serializer[Any]) -> Iterator[Slip]:
    """An unknown field is ignored, unless it looks like a real one or like one of the serializer's `guessed_names`."""
    fields = serializer.fields
    unknown = [name[:50] for name in body if name not in fields and name != "tenant_id"]
    if not unknown:
        return
    # A required field has no default to fall back on, so `query_id` beside `query` is the caller's own.
    real = {own: own for own, field in fields.items() if not field.read_only and not (field.required and own in body)}
    meant = {spelling(guess): own for guess, own in (real | getattr(serializer, "guessed_names", {})).items()}
    for name in unknown[:NAMES_COMPARED]:
        alike = [meant[close] for close in get_close_matches(spelling(name), meant, 1, ALIKE)]
        if found := alike or [own for own in real if own not in body and is_choice(body.get(name), fields[own])]:
            yield WHOLE_BODY, f"There is no field {name!r}. Use `{found[0]}`."


def is_choice(value: Any, field: Any) -> bool:
    """As "answer_key" is of `kind`, under whatever name it was sent."""
    return isinstance(field, serializers.ChoiceField) and isinstance(value, str) and value in field.choices


def spelling(name: str) -> str:
    """The same for `releaseAt`, `release-at` and a form's `release_at[]`."""
    return "".join(filter(str.isalnum, name.partition("[")[0].lower()))


def lost_in_form(body: QueryDict, serializer: serializers.Serializer[Any]) -> Iterator[Slip]:
    """Of a form, the framework keeps only the last of several values, and skips a blank choice and nested JSON."""
    for name, values in body.lists():
        match serializer.fields.get(name):
            case None | serializers.ListField() | serializers.MultipleChoiceField():
                pass
            case serializers.BaseSerializer():
                yield name, "A form cannot carry this. Send the body as JSON."
            case _ if len(values) > 1:
                yield name, f"It was sent {len(values)} times. Send one in each call."
            case serializers.ChoiceField(allow_blank=False, allow_null=False) if values == [""]:
                yield name, "It is blank. Give it a value, or leave it out."
