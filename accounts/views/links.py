"""Pages that a one-time link opens. Mail scanners fetch links, so a GET changes nothing."""

from allauth.account.utils import perform_login
from django.contrib.auth import logout
from django.contrib.auth.decorators import login_not_required
from django.core.exceptions import PermissionDenied
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache

from accounts.credentials import set_password_by
from accounts.forms import password_form_for
from accounts.links import live_link, use_up
from accounts.models import Link, Member
from accounts.profile import rename
from accounts.sso import must_use_sso


def sign_in(request: HttpRequest, member: Member, next_page: str | None = None) -> HttpResponse:
    """Through allauth, so that a second factor is still asked for."""
    logout(request)
    return perform_login(request, member, redirect_url=next_page)


@login_not_required
@never_cache
def sign_in_link(request: HttpRequest, token: str) -> HttpResponse:
    link = live_link(token, Link.Purpose.SIGN_IN)
    if request.method == "POST":
        return sign_in(request, use_up(link))
    return render(request, "accounts/sign_in_link.html", {"member": link.member})


@login_not_required
@never_cache
def set_password_link(request: HttpRequest, token: str) -> HttpResponse:
    link = live_link(token, Link.Purpose.SET_PASSWORD)
    if must_use_sso(link.member):
        raise PermissionDenied(_("Your organization now requires single sign-on. Sign in from the start page."))
    form = password_form_for(link.member)(request.POST or None)
    if form.is_valid():
        member = set_password_by(link, form.cleaned_data["password"])
        rename(member, form.cleaned_data.get("name", member.name), by=member)
        return sign_in(request, member)
    return render(request, "accounts/set_password.html", {"member": link.member, "form": form})
