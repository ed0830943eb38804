from django import forms
from django.db.models import Q
from django.utils.translation import gettext_lazy as _

from accounts.amounts import WholeNumberField
from accounts.models import Member
from tutor.privacy.models import LONGEST_RETENTION


class RetentionForm(forms.Form):
    conversation_days = WholeNumberField(
        label=_("Days to keep each question and its answer"),
        required=False,
        min_value=1,
        max_value=LONGEST_RETENTION,
        help_text=_("Older ones are deleted within the hour, for good. Leave it empty to keep them."),
    )


class ConfirmForm(forms.Form):
    confirm = forms.CharField(max_length=100, widget=forms.TextInput({"autocomplete": "off", "autocapitalize": "off"}))

    def __init__(self, data: object, word: str) -> None:
        super().__init__(data)  # type: ignore[arg-type]
        self.fields["confirm"].label = _("Type %s to confirm") % word


class MemberForm(forms.Form):
    member = forms.CharField(
        label=_("Their email address"),
        max_length=254,
        help_text=_("For a member who has none, the id at the end of their page's address."),
    )

    def clean_member(self) -> Member:
        typed = self.cleaned_data["member"].lower()
        if found := Member.objects.filter(Q(email=typed) | Q(id__iexact=typed)).first():
            return found
        raise forms.ValidationError(_("No member, present or removed, has this address."))
