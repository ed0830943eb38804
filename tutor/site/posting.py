"""For pages that show a form and take it back."""

from typing import Any

from django import forms
from django.core.exceptions import ValidationError
from django.http import HttpRequest, QueryDict
from django.views.decorators.http import require_http_methods

from tutor.site.fields import CONTROLS

form_page = require_http_methods(["GET", "HEAD", "POST"])


class Text(forms.CharField):
    def to_python(self, value: Any) -> str | None:
        return super().to_python(CONTROLS.sub(" ", value or "").replace("\r\n", "\n"))


def posted(request: HttpRequest) -> QueryDict | None:
    return request.POST if request.method == "POST" else None


def cleaned(form_class: type[forms.Form], data: QueryDict) -> dict[str, Any]:
    """For a form that has no page of its own to show its errors on."""
    form = form_class(data)
    if not form.is_valid():
        raise ValidationError(form.errors.as_data())
    return form.cleaned_data
