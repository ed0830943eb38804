"""Form fields for numbers as people type them.

They are text boxes, since a browser's number box drops a comma as it is typed, which turns 49,50 into 4950.
"""

import re
from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.utils.translation import gettext_lazy as _

THOUSANDS = re.compile(r"[1-9]\d{0,2}([,.'’\s])\d{3}(\1\d{3})*")


class WholeNumberField(forms.IntegerField):
    """Django's own reads 1.000 as one."""

    widget = forms.TextInput({"inputmode": "numeric"})
    default_error_messages = {"invalid": _("Enter a whole number, such as 1500.")}

    def to_python(self, value: Any) -> int | None:
        typed = "" if value is None else str(value).strip()
        if grouped := THOUSANDS.fullmatch(typed):
            typed = typed.replace(grouped[1], "")
        if "." in typed:
            raise ValidationError(self.error_messages["invalid"], code="invalid")
        return super().to_python(typed)


class DecimalAmountField(forms.DecimalField):
    """A comma is refused, since 1,250 is a different price in different countries."""

    widget = forms.TextInput
    default_error_messages = {"invalid": _("Enter an amount such as 1490.50, with no comma.")}

    def to_python(self, value: Any) -> Any:
        return super().to_python(value.strip().removeprefix("$") if isinstance(value, str) else value)
