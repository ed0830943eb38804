from uuid import UUID

from django.conf import settings
from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST, require_safe

from accounts.credentials import reset_sign_in
from accounts.forms import refusals_shown_on, valid_part_of
from accounts.models import Member, Role
from accounts.roles import has_authority, member_of, require_admin, roles_given_by
from accounts.sso import must_use_sso
from tutor.people import members
from tutor.people.forms import MemberForm, MemberSearchForm, RosterForm
from tutor.people.outcomes import Outcome, Result
from tutor.people.views.results import show_outcomes

PER_PAGE = 50


@require_safe
def member_list(request: HttpRequest) -> HttpResponse:
    filters = valid_part_of(MemberSearchForm(request.GET))
    found = members.find_members(by=member_of(request), **filters).order_by("name", "email", "id")
    page = Paginator(found, PER_PAGE).get_page(request.GET.get("page"))
    roles = [role for role in Role if role != Role.OPERATOR]
    return render(request, "people/members.html", {"page": page, "filters": filters, "roles": roles})


def add(request: HttpRequest) -> HttpResponse:
    admin = require_admin(member_of(request))
    form = RosterForm(roles_given_by(admin), request.POST or None, request.FILES or None)
    if form.is_valid():
        with refusals_shown_on(form):
            roster = form.roster()
            outcomes = members.add_members(roster.people, form.cleaned_data["role"], by=admin)
            return show_outcomes(request, outcomes, skipped=roster.skipped)
    return render(request, "people/invite.html", {"form": form, "mail": settings.EMAIL_ENABLED})


def details(request: HttpRequest, member_id: UUID) -> HttpResponse:
    admin = member_of(request)
    member = members.member_seen_by(admin, member_id)
    form = MemberForm(admin, request.POST or None, initial={"name": member.name, "role": member.role})
    if form.is_valid():
        with refusals_shown_on(form):
            link = members.change_member(member, by=admin, **form.cleaned_data)
            messages.success(request, _("Saved."))
            return show_link(request, member, link)
        member.refresh_from_db()
    context = {
        "member": member,
        "form": form,
        "editable": member.is_active and has_authority(admin, over=member),
        "enrolments": member.enrolments.select_related("course").order_by("course__title"),
        "sso_only": must_use_sso(member),
        "mail": settings.EMAIL_ENABLED,
    }
    return render(request, "people/member.html", context)


@require_POST
def reset(request: HttpRequest, member_id: UUID) -> HttpResponse:
    admin = member_of(request)
    member = members.member_seen_by(admin, member_id)
    link = reset_sign_in(member, by=admin, everything="everything" in request.POST)
    if not link:
        mailed = _("%s has been emailed a way to sign in.") % member
        messages.success(request, mailed if settings.EMAIL_ENABLED else _("They can now use single sign-on."))
    return show_link(request, member, link)


def show_link(request: HttpRequest, member: Member, link: str | None) -> HttpResponse:
    if link:
        return show_outcomes(request, [Outcome(member.email or "", Result.INVITED, member, link)])
    # Someone who has just given up being an admin cannot see this page any more.
    return redirect("/") if member == request.user and not member.is_admin else redirect("member", member.id)


@require_POST
def remove(request: HttpRequest, member_id: UUID) -> HttpResponse:
    admin = member_of(request)
    member = members.member_seen_by(admin, member_id)
    members.remove_member(member, by=admin)
    messages.success(request, _("%s has been removed.") % member)
    return redirect("members")
