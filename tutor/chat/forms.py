from django import forms
from django.utils.translation import gettext_lazy as _

from tutor.chat.models import LONGEST_COMMENT, Rating
from tutor.chat.questions import LONGEST_QUESTION
from tutor.llm.models import Destination
from tutor.site.posting import Text


class QuestionForm(forms.Form):
    question = Text(max_length=LONGEST_QUESTION)
    conversation = forms.UUIDField(required=False)
    document = forms.UUIDField(required=False)


class ScopeForm(forms.Form):
    document = forms.UUIDField(required=False)
    q = Text(required=False)


class FeedbackForm(forms.Form):
    rating = forms.ChoiceField(choices=Rating, required=False)
    comment = Text(max_length=LONGEST_COMMENT, required=False)


class NoteForm(forms.Form):
    note = Text(max_length=LONGEST_COMMENT, required=False)


class PartForm(forms.Form):
    part = forms.IntegerField(min_value=1, required=False)


class TitleForm(forms.Form):
    title = Text(max_length=100)


class SettingsForm(forms.Form):
    destination = forms.ChoiceField(
        label=_("Where questions and passages may be sent"),
        choices=Destination,
        widget=forms.RadioSelect,
        help_text=_("If this service has no such model, the tutor answers with quotes."),
    )
    mask_questions = forms.BooleanField(
        label=_("Mask email addresses, phone numbers and id numbers in questions"),
        required=False,
        help_text=_("Instructors can do the same for a document, on its page."),
    )
    support_contacts = Text(
        label=_("Support contacts"),
        max_length=2000,
        required=False,
        widget=forms.Textarea({"rows": 4}),
        help_text=_("Shown to a learner who writes of distress. One to a line, with its phone number or address."),
    )
