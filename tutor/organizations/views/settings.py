from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from accounts import sso
from accounts.forms import refusals_shown_on
from accounts.roles import member_of, require_admin
from tenants.context import current_organization
from tenants.models import Organization
from tutor.organizations.forms import SettingsForm, SingleSignOnForm
from tutor.organizations.preferences import change_settings


def general(request: HttpRequest) -> HttpResponse:
    admin = require_admin(member_of(request))
    # A copy, since a form writes what was typed onto its instance.
    form = SettingsForm(request.POST or None, instance=Organization.objects.get(id=current_organization().id))
    if form.is_valid():
        with refusals_shown_on(form):
            change_settings(by=admin, **form.cleaned_data)
            messages.success(request, _("Saved."))
            return redirect("organization_settings")
    return render(request, "organizations/settings.html", {"form": form})


def single_sign_on(request: HttpRequest) -> HttpResponse:
    admin = require_admin(member_of(request))
    form = SingleSignOnForm(request.POST or None, instance=sso.current_sso())
    if form.is_valid():
        with refusals_shown_on(form):
            sso.configure_sso(by=admin, **form.cleaned_data)
            messages.success(request, _("Saved. Try it in a private window before you rely on it."))
            return redirect("sso_settings")
    context = {"form": form, "sso": sso.current_sso(), "redirect_address": sso.redirect_address()}
    return render(request, "organizations/sso.html", context)


@require_POST
def remove_single_sign_on(request: HttpRequest) -> HttpResponse:
    sso.remove_sso(by=member_of(request))
    messages.success(request, _("Single sign-on is off."))
    return redirect("sso_settings")
