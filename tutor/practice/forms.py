from typing import Any, cast

from django import forms
from django.utils.translation import gettext_lazy as _

from retrieval.models import Document
from tutor.courses.access import Seat
from tutor.courses.listing import in_reading_order
from tutor.practice.access import sources_of
from tutor.practice.models import LONGEST_ANSWER, LONGEST_PROMPT, LONGEST_RESPONSE, LONGEST_TOPIC, ItemStatus, Mode
from tutor.practice.steps import ACTIONS, RATINGS
from tutor.site.posting import Text


class WithSources(forms.Form):
    def __init__(self, seat: Seat, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        cast(forms.ModelChoiceField[Document], self.fields["document"]).queryset = in_reading_order(sources_of(seat))


class RoundForm(WithSources):
    document = forms.ModelChoiceField(
        Document.objects.none(), label=_("From a document"), required=False, empty_label=_("Any document")
    )
    topic = Text(label=_("Or on a topic"), max_length=LONGEST_TOPIC, required=False)


class ModeForm(forms.Form):
    mode = forms.TypedChoiceField(choices=Mode, coerce=Mode)


class StepForm(forms.Form):
    action = forms.ChoiceField(choices=[(name, name) for name in ACTIONS])
    option = Text(max_length=64, required=False)
    text = Text(max_length=LONGEST_RESPONSE, required=False)
    rating = forms.ChoiceField(choices=[(name, name) for name in RATINGS], required=False)


class BankForm(WithSources):
    document = forms.ModelChoiceField(
        Document.objects.none(),
        required=False,
        empty_label=_("All documents"),
        widget=forms.Select({"aria-label": _("Document")}),
    )
    status = forms.ChoiceField(
        choices=[("", _("Any status")), *ItemStatus.choices],
        required=False,
        widget=forms.Select({"aria-label": _("Status")}),
    )


class ItemForm(forms.Form):
    prompt = Text(label=_("Question"), max_length=LONGEST_PROMPT, widget=forms.Textarea({"rows": 3, "dir": "auto"}))
    answer = Text(label=_("Right answer"), max_length=LONGEST_ANSWER)
    wrong_options = Text(
        label=_("Wrong options, one on each line"), required=False, widget=forms.Textarea({"rows": 4, "dir": "auto"})
    )

    def clean_wrong_options(self) -> list[str]:
        return [line.strip() for line in self.cleaned_data["wrong_options"].splitlines() if line.strip()]
