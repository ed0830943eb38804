from django import forms
from django.utils.translation import gettext_lazy as _

from tutor.insights.gaps import LONGEST_ANSWER
from tutor.insights.inbox import LONGEST_QUESTION


class AnswerForm(forms.Form):
    question = forms.CharField(
        label=_("Question, as the class will see it"),
        required=False,
        max_length=LONGEST_QUESTION,
        widget=forms.Textarea({"dir": "auto", "rows": 2}),
        help_text=_("This starts as a learner's own words. Take out anything personal."),
    )
    text = forms.CharField(
        label=_("Your answer"),
        max_length=LONGEST_ANSWER,
        widget=forms.Textarea({"dir": "auto", "rows": 6}),
        help_text=_("The tutor will quote it, so write whole sentences that make sense alone."),
    )
