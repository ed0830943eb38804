from allauth.account.utils import perform_login
from django.contrib.auth import logout
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.views.decorators.cache import never_cache

from accounts.links import live_link, use_up
from accounts.models import Link, Member


def sign_in(request: HttpRequest, member: Member, next_page: str | None = None) -> HttpResponse:
    """Through allauth, so that a second factor is still asked for."""
    logout(request)
    return perform_login(request, member, redirect_url=next_page)


@login_not_required
@never_cache
def sign_in_link(request: HttpRequest, token: str) -> HttpResponse:
    """Mail scanners fetch links, so a GET changes nothing. In a browser, the page posts itself."""
    link = live_link(token, Link.Purpose.SIGN_IN)
    if request.method == "POST":
        return sign_in(request, use_up(link))
    return render(request, "accounts/sign_in_link.html", {"member": link.member})
