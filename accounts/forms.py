from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta
from typing import Any

from allauth.account.forms import LoginForm
from django import forms
from django.contrib.auth.password_validation import validate_password
from django.core.exceptions import ValidationError
from django.utils import timezone
from django.utils.translation import gettext_lazy as _

from accounts.models import Member
from accounts.sso import must_use_sso
from tenants.problems import Problem


@contextmanager
def refusals_shown_on(form: forms.BaseForm) -> Iterator[None]:
    """Put a verb's refusal on the form, so that nothing typed is lost."""
    try:
        yield
    except ValidationError as error:
        form.add_error(None, error)
    except Problem as problem:
        form.add_error(None, str(problem))


def valid_part_of(form: forms.BaseForm) -> dict[str, Any]:
    """For a page's filters, where a value that makes no sense is left out."""
    form.is_valid()
    return form.cleaned_data


class ExpiryForm(forms.Form):
    expires_at = forms.TypedChoiceField(
        label=_("Expires"),
        required=False,
        initial=90,
        choices=[
            (7, _("In a week")),
            (30, _("In 30 days")),
            (90, _("In 90 days")),
            (365, _("In a year")),
            ("", _("Never")),
        ],
        coerce=lambda days: timezone.now() + timedelta(days=int(days)),
        empty_value=None,
    )


class SignInForm(LoginForm):
    def __init__(self, *args: Any, **kwargs: Any) -> None:
        super().__init__(*args, **kwargs)
        self.fields["remember"].label = _("Stay signed in on this device")
        for field in self.fields.values():
            field.widget.attrs.pop("placeholder", None)

    def clean(self) -> dict[str, Any]:
        cleaned = super().clean()
        if self.user and must_use_sso(self.user):
            raise ValidationError(_("Your organization requires single sign-on. Use the button above."))
        return cleaned


class EmailForm(forms.Form):
    email = forms.EmailField(label=_("Email"), max_length=254, widget=forms.EmailInput({"autocomplete": "email"}))


class NameForm(forms.Form):
    name = forms.CharField(
        label=_("Your name"), max_length=200, widget=forms.TextInput({"autocomplete": "name", "dir": "auto"})
    )


class NewPasswordForm(forms.Form):
    password = forms.CharField(
        label=_("New password"),
        strip=False,
        max_length=1000,
        validators=[validate_password],
        help_text=_("At least 10 characters. A few unrelated words work well."),
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
    )
    again = forms.CharField(
        label=_("New password, again"), strip=False, widget=forms.PasswordInput({"autocomplete": "new-password"})
    )

    def clean_again(self) -> str:
        again = self.cleaned_data["again"]
        if again != self.cleaned_data.get("password", again):
            raise ValidationError(_("The two passwords differ."))
        return again


class NewAccountForm(NameForm, NewPasswordForm):
    field_order = ["name"]


def password_form_for(member: Member | None) -> type[NewPasswordForm]:
    return NewPasswordForm if member and member.name else NewAccountForm
