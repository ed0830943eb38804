"""Input as people really send it: fields that take it, and the slips that a serializer would pass over."""

import json
import re
from collections.abc import Iterator, Mapping
from datetime import datetime
from difflib import get_close_matches
from itertools import islice
from typing import Any

from django.core.exceptions import ValidationError
from django.http import QueryDict
from django.utils.translation import gettext_lazy as _
from rest_framework import serializers
from rest_framework.fields import empty

CONTROLS = re.compile("[\x00-\x08\x0b\x0e-\x1f\x7f\ud800-\udfff]")
OBJECT_BYTES = 16_000
# Takes "gruops" for `groups`, but not "source_url" for `source`.
ALIKE = 0.82
# Comparing names is slow, and a body can hold a great many.
NAMES_COMPARED = 100
# A year typed as "27" would release a document at once, and the end of 9999 cannot be read back in every time zone.
YEARS = range(1900, 3000)
WRONG_YEAR = _("Give a year from 1900 to 2999.")


def check_year(at: datetime) -> None:
    if at.year not in YEARS:
        raise ValidationError(WRONG_YEAR)


class Text(serializers.CharField):
    """Control characters, which pasted text can hold, become spaces."""

    def to_internal_value(self, data: Any) -> str:
        text = super().to_internal_value(CONTROLS.sub(" ", data) if isinstance(data, str) else data)
        if not text and not self.allow_blank:
            self.fail("blank")
        return text


class Switch(serializers.BooleanField):
    """Left out of a multipart body, it is absent rather than false."""

    default_empty_html = empty


class JsonObject(serializers.DictField):
    """A small object that PostgreSQL can store. A multipart body carries it as JSON text."""

    def get_value(self, dictionary: Any) -> Any:
        return dictionary.get(self.field_name, empty)

    def to_internal_value(self, data: Any) -> dict[str, Any]:
        try:
            data = json.loads(data) if isinstance(data, str) else data
            encoded = json.dumps(data, allow_nan=False, ensure_ascii=False).encode()
        except (TypeError, ValueError, RecursionError):
            raise serializers.ValidationError("Send a JSON object.") from None
        if len(encoded) > OBJECT_BYTES or b"\\u0000" in encoded.replace(b"\\\\", b""):
            raise serializers.ValidationError(f"Send at most {OBJECT_BYTES:,} bytes, with no NUL character.")
        return super().to_internal_value(data)


def misnamed(body: Mapping[str, Any], serializer: serializers.Serializer[Any]) -> Iterator[tuple[str, str]]:
    """An unknown field is ignored, unless it looks like a real one or like one of the serializer's `guessed_names`."""
    unknown = (name[:50] for name in body if name not in serializer.fields and name != "tenant_id")
    for name in islice(unknown, NAMES_COMPARED):
        # A required field has no default to fall back on, so `query_id` beside `query` is the caller's own.
        given = {own for own, field in serializer.fields.items() if field.required and own in body}
        real = {own: own for own, field in serializer.fields.items() if not field.read_only and own not in given}
        meant = {spelling(guess): own for guess, own in (real | getattr(serializer, "guessed_names", {})).items()}
        if close := get_close_matches(spelling(name), meant, 1, ALIKE):
            yield "non_field_errors", f"There is no field {name!r}. Use `{meant[close[0]]}`."
        elif chosen := [own for own in real if own not in body and is_choice(body.get(name), serializer.fields[own])]:
            yield "non_field_errors", f"There is no field {name!r}. Use `{chosen[0]}`."


def is_choice(value: Any, field: Any) -> bool:
    """As "answer_key" is of `kind`, under whatever name it was sent."""
    return isinstance(field, serializers.ChoiceField) and isinstance(value, str) and value in field.choices


def spelling(name: str) -> str:
    """The same for `releaseAt`, `release-at` and a form's `release_at[]`."""
    return "".join(filter(str.isalnum, name.partition("[")[0].lower()))


def lost_in_form(body: QueryDict, serializer: serializers.Serializer[Any]) -> Iterator[tuple[str, str]]:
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
