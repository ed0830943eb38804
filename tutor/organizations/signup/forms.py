from django import forms
from django.utils.translation import gettext_lazy as _

from tenants.models import Organization
from tutor.organizations.slugs import MAX_LENGTH, validate_slug

AS_TYPED = {"autocapitalize": "none", "spellcheck": "false", "autocomplete": "off"}


class SignupForm(forms.Form):
    name = forms.CharField(
        label=_("Name of your school or team"), max_length=200, widget=forms.TextInput({"autocomplete": "organization"})
    )
    slug = forms.CharField(
        label=_("Subdomain"),
        max_length=MAX_LENGTH,
        help_text=_("The first part of your address, such as north-college. It cannot be changed later."),
        widget=forms.TextInput(AS_TYPED),
    )
    email = forms.EmailField(label=_("Your email"), max_length=254, widget=forms.EmailInput({"autocomplete": "email"}))

    def clean_slug(self) -> str:
        slug = self.cleaned_data["slug"].lower()
        validate_slug(slug)
        return slug


class FindForm(forms.Form):
    subdomain = forms.CharField(
        label=_("Your organization’s subdomain"),
        help_text=_("The first part of the address in your invitation."),
        widget=forms.TextInput(AS_TYPED),
    )

    def clean_subdomain(self) -> Organization:
        slug = self.cleaned_data["subdomain"].lower().rpartition("//")[2].partition(".")[0]
        if organization := Organization.objects.filter(slug=slug).first():
            return organization
        raise forms.ValidationError(
            _("No organization has that subdomain. Check your invitation, or ask your teacher.")
        )
