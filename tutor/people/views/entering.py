"""The pages that invitations and join links open. A GET changes nothing."""

from allauth.core import ratelimit
from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache

from accounts.forms import EmailForm, NewAccountForm, refusals_shown_on
from accounts.models import Member
from accounts.sso import current_sso, sso_is_required
from accounts.views.links import sign_in
from tutor.people import accepting, joining
from tutor.people.forms import JoinForm


@login_not_required
@never_cache
def invitation(request: HttpRequest, token: str) -> HttpResponse:
    found = accepting.live_invitation(token)
    holder, form = accepting.holder_of(found), None
    if accepting.may_choose_password(found, holder) and not sso_is_required():
        form = NewAccountForm(request.POST or None, initial={"name": found.name})
        if form.is_valid():
            with refusals_shown_on(form):
                member = accepting.accept_with_password(token, form.cleaned_data["name"], form.cleaned_data["password"])
                return sign_in(request, member, found.course.get_absolute_url())
    elif holder and holder == request.user and request.method == "POST":
        accepting.accept_as(holder, token)
        return redirect(found.course)
    context: dict[str, object] = {"invitation": found, "holder": holder, "form": form, "sso": current_sso()}
    # Single sign-on takes up an invitation from staff by itself, after which this link is spent.
    context["after_sso"] = request.path if found.join_link_id else found.course.get_absolute_url()
    return render(request, "people/invitation.html", context)


@login_not_required
@never_cache
def join(request: HttpRequest, token: str) -> HttpResponse:
    course = joining.live_join_link(token).course
    context: dict[str, object] = {"course": course, "sso": current_sso(), "after_sso": request.path}
    if isinstance(request.user, Member):
        if request.method == "POST":
            joining.join_as(request.user, token)
            return redirect(course)
    elif not sso_is_required():
        context["form"] = form = (EmailForm if settings.EMAIL_ENABLED else JoinForm)(request.POST or None)
        if form.is_valid():
            typed, email = form.cleaned_data, form.cleaned_data["email"].lower()
            if refusal := ratelimit.consume_or_429(request, action="signup", key=email):
                return refusal
            with refusals_shown_on(form):
                if not settings.EMAIL_ENABLED:
                    member = joining.join_unconfirmed(token, email, typed["name"], typed["password"])
                    return sign_in(request, member, course.get_absolute_url())
                joining.join_by_mail(token, email)
                context["sent_to"] = email
    return render(request, "people/join.html", context)
