from django import forms
from django.utils.translation import gettext_lazy as _

from accounts.amounts import WholeNumberField
from accounts.forms import ExpiryForm
from accounts.models import Scope, SingleSignOn
from tenants.models import Organization
from tutor.organizations.preferences import FIELDS, time_zones


class SettingsForm(forms.ModelForm[Organization]):
    time_zone = forms.ChoiceField(
        label=_("Time zone"),
        choices=lambda: [(zone, zone.replace("_", " ")) for zone in time_zones()],
        help_text=_("Every date and time is shown, and typed, in this zone."),
    )
    terms_url = forms.URLField(
        label=_("Link to your terms of use"), required=False, max_length=500, assume_scheme="https"
    )
    privacy_url = forms.URLField(
        label=_("Link to your privacy notice"), required=False, max_length=500, assume_scheme="https"
    )

    class Meta:
        model = Organization
        fields = FIELDS


class SingleSignOnForm(forms.ModelForm[SingleSignOn]):
    issuer = forms.URLField(
        label=_("Issuer"),
        max_length=500,
        assume_scheme="https",
        help_text=_("Such as https://accounts.google.com, or the address of your provider's discovery document."),
    )
    client_secret = forms.CharField(
        label=_("Client secret"),
        required=False,
        max_length=1000,
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
        help_text=_("Stored encrypted and never shown. Leave it empty to keep the one you saved."),
    )

    class Meta:
        model = SingleSignOn
        fields = ["name", "issuer", "client_id", "client_secret", "domains", "admit_new", "required"]
        labels = {"client_id": _("Client ID")}
        help_texts = {
            "domains": _("Separated by commas. Only addresses at these domains can use single sign-on."),
            "admit_new": _("As a learner, in no course yet. Otherwise a newcomer needs an invitation or a join link."),
            "required": _("Passwords stop working, except for owners, and everyone else is signed out."),
        }


class KeyForm(ExpiryForm):
    name = forms.CharField(label=_("Name"), max_length=100, help_text=_("What will use it, such as “Roster sync”."))
    scopes = forms.MultipleChoiceField(
        label=_("Scopes"), choices=Scope.choices, initial=[Scope.ASK, Scope.READ], widget=forms.CheckboxSelectMultiple
    )
    calls_per_minute = WholeNumberField(
        label=_("Calls a minute"),
        required=False,
        min_value=1,
        max_value=1_000_000,
        help_text=_("Optional: a limit for this key, below the one for all your keys together."),
    )

    field_order = ["name", "scopes"]


class AuditSearchForm(forms.Form):
    action = forms.CharField(
        label=_("Action"), required=False, max_length=60, widget=forms.TextInput({"list": "actions"})
    )
    email = forms.EmailField(label=_("Member's email"), required=False)
    member = forms.UUIDField(required=False, widget=forms.HiddenInput)
    since = forms.DateField(label=_("From"), required=False, widget=forms.DateInput({"type": "date"}))
    until = forms.DateField(label=_("To"), required=False, widget=forms.DateInput({"type": "date"}))
