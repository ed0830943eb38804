from typing import Any, cast

from django import forms
from django.utils.translation import gettext_lazy as _

from retrieval.models import Document
from tutor.courses.access import Seat, documents_of
from tutor.courses.forms import moment
from tutor.courses.models import Kind
from tutor.site.posting import Text
from tutor.teaching.models import LONGEST_INSTRUCTIONS, LONGEST_REASON, Style


class TeachingForm(forms.Form):
    style = forms.ChoiceField(
        label=_("Style"),
        choices=Style,
        widget=forms.RadioSelect,
        help_text=_("Questions about dates, rooms and rules always get a direct answer."),
    )
    instructions = Text(
        label=_("Your own instructions"),
        max_length=LONGEST_INSTRUCTIONS,
        required=False,
        widget=forms.Textarea({"rows": 5, "dir": "auto"}),
        help_text=_("Tone, level or notation. A learner could coax them out of the tutor, so put no secret here."),
    )


class PauseForm(forms.Form):
    starts_at = moment(_("From (leave empty to start now)"))
    ends_at = moment(_("Until"))
    ends_at.required = True
    reason = Text(label=_("What learners are told"), max_length=LONGEST_REASON, required=False)


class AssignmentForm(forms.Form):
    document = forms.ModelChoiceField(
        Document.objects.none(), label=_("Assignment"), empty_label=_("Choose a document")
    )
    due_at = moment(_("Due"))
    key = forms.ModelChoiceField(
        Document.objects.none(), label=_("Its answer key"), required=False, empty_label=_("None")
    )
    key_release_at = moment(_("Release the key at (leave empty to keep it for staff)"))

    def __init__(self, seat: Seat, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        documents = documents_of(seat).order_by("title")
        for name, other_kind in (("document", Kind.ANSWER_KEY), ("key", Kind.ASSIGNMENT)):
            field = cast(forms.ModelChoiceField[Document], self.fields[name])
            field.queryset = documents.exclude(material__kind=other_kind)
