from typing import Any

from allauth.account.views import LoginView
from allauth.core import ratelimit
from allauth.mfa.utils import is_mfa_enabled
from django.conf import settings
from django.contrib import messages
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _

from accounts.credentials import request_reset
from accounts.forms import EmailForm, NameForm, SignInForm
from accounts.profile import rename
from accounts.roles import member_of
from accounts.sso import current_sso, must_use_sso


class SignInView(LoginView):
    form_class = SignInForm

    def get_context_data(self, **kwargs: Any) -> dict[str, Any]:
        return super().get_context_data(**kwargs) | {"sso": current_sso()}


@login_not_required
def forgot_password(request: HttpRequest) -> HttpResponse:
    form = EmailForm(request.POST or None)
    if form.is_valid():
        email = form.cleaned_data["email"].lower()
        if refusal := ratelimit.consume_or_429(request, action="reset_password", key=email):
            return refusal
        request_reset(email)
    context = {"form": form, "sent": form.is_valid(), "mail": settings.EMAIL_ENABLED}
    return render(request, "accounts/forgot_password.html", context)


def account(request: HttpRequest) -> HttpResponse:
    member = member_of(request)
    form = NameForm(request.POST or None, initial={"name": member.name})
    if form.is_valid():
        rename(member, form.cleaned_data["name"], by=member)
        messages.success(request, _("Your name is saved."))
        return redirect("account")
    context = {"form": form, "two_step": is_mfa_enabled(member), "sso_only": must_use_sso(member)}
    return render(request, "accounts/account.html", context)
