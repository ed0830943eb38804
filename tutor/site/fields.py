"""Fields that take input as people really send it."""

import json
import re
from datetime import datetime
from typing import Any

from django.core.exceptions import ValidationError
from django.utils.translation import gettext_lazy as _
from rest_framework import serializers
from rest_framework.fields import empty

CONTROLS = re.compile("[\x00-\x08\x0b\x0e-\x1f\x7f\ud800-\udfff]")
OBJECT_BYTES = 16_000
# A year typed as "27" would release a document at once, and the end of 9999 cannot be read back in every time zone.
YEARS = range(1900, 3000)
WRONG_YEAR = _("Give a year from 1900 to 2999.")


def has_wrong_year(value: object) -> bool:
    return isinstance(value, datetime) and value.year not in YEARS


def check_year(at: datetime) -> None:
    if has_wrong_year(at):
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
