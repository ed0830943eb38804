import re
from typing import Any

from django import forms
from django.utils.translation import gettext_lazy as _

from tutor.courses.models import Course
from tutor.integrations.lti.claims import LONGEST_ID
from tutor.integrations.models import Platform

USUAL = _("Leave it empty to use the usual one for this LMS.")


class PlatformForm(forms.ModelForm[Platform]):
    issuer = forms.URLField(label=_("Issuer"), max_length=400, assume_scheme="https")
    deployment_ids = forms.CharField(
        label=_("Deployment IDs"),
        required=False,
        max_length=50_000,
        widget=forms.Textarea({"rows": 2}),
        help_text=_("One on each line. Launches from any other deployment are refused."),
    )
    auth_url = forms.URLField(
        label=_("Authentication address"), max_length=500, required=False, assume_scheme="https", help_text=USUAL
    )
    key_set_url = forms.URLField(
        label=_("Key set address"), max_length=500, required=False, assume_scheme="https", help_text=USUAL
    )

    class Meta:
        model = Platform
        fields = ["issuer", "client_id", "deployment_ids", "auth_url", "key_set_url"]

    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.initial["deployment_ids"] = "\n".join(self.instance.deployment_ids)
        self.fields["issuer"].disabled = not self.instance._state.adding
        if self.instance.product == "other":
            for name in ("auth_url", "key_set_url"):
                self.fields[name].required, self.fields[name].help_text = True, ""

    def clean_deployment_ids(self) -> list[str]:
        typed = re.findall(r"[^\s,;]+", self.cleaned_data["deployment_ids"])
        if any(len(each) > LONGEST_ID for each in typed):
            raise forms.ValidationError(_("A deployment ID has at most %d characters.") % LONGEST_ID)
        return typed


class CourseChoiceForm(forms.Form):
    course = forms.ModelChoiceField(Course.objects.none(), label=_("Course"), required=False)

    def __init__(self, *args: Any, courses: Any, none: str, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        field: Any = self.fields["course"]
        field.empty_label, field.queryset = none, courses.order_by("title")
