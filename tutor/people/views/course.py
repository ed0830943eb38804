from uuid import UUID

from django.conf import settings
from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe

from accounts.forms import ExpiryForm, refusals_shown_on, valid_part_of
from accounts.roles import member_of
from tutor.courses.access import Seat, instructor_seat_in
from tutor.courses.models import CourseRole
from tutor.people import enrolments, invitations, joining, removals
from tutor.people.forms import EnrolmentForm, RosterForm, SearchForm
from tutor.people.views.members import PER_PAGE
from tutor.people.views.results import show_outcomes


def tabs_of(seat: Seat) -> dict[str, object]:
    waiting, removed = invitations.waiting_in(seat.course), removals.removed_from(seat.course)
    return {"seat": seat, "waiting": waiting.count(), "removed": removed.count()}


@require_safe
@never_cache
def people(request: HttpRequest, course_id: UUID) -> HttpResponse:
    seat = instructor_seat_in(member_of(request), course_id)
    filters = valid_part_of(SearchForm(request.GET))
    found = enrolments.find_enrolments(seat.course, **filters).order_by("role", "member__name", "id")
    context = tabs_of(seat) | {
        "filters": filters,
        "page": Paginator(found, PER_PAGE).get_page(request.GET.get("page")),
        "vouched": enrolments.vouched_for_in(seat.course),
        "join_link": joining.join_link_of(seat.course),
        "expiry": ExpiryForm(),
    }
    return render(request, "people/people.html", context)


def invite(request: HttpRequest, course_id: UUID) -> HttpResponse:
    seat = instructor_seat_in(member_of(request), course_id)
    form = RosterForm(list(reversed(CourseRole)), request.POST or None, request.FILES or None)
    if form.is_valid():
        with refusals_shown_on(form):
            roster = form.roster()
            outcomes = invitations.invite(seat, roster.people, form.cleaned_data["role"])
            return show_outcomes(request, outcomes, skipped=roster.skipped, seat=seat)
    return render(request, "people/invite.html", {"seat": seat, "form": form, "mail": settings.EMAIL_ENABLED})


def enrolment(request: HttpRequest, course_id: UUID, enrolment_id: UUID) -> HttpResponse:
    seat = instructor_seat_in(member_of(request), course_id)
    found = enrolments.enrolment_in(seat, enrolment_id)
    form = EnrolmentForm(seat.course, request.POST or None, initial={"role": found.role, "groups": found.groups.all()})
    if form.is_valid():
        with refusals_shown_on(form):
            group_ids = [group.id for group in form.cleaned_data.get("groups", ())]
            enrolments.change_enrolment(seat, found, role=form.cleaned_data["role"], group_ids=group_ids)
            messages.success(request, _("Saved."))
            return back_to_people(seat, found.member_id)
    return render(request, "people/enrolment.html", {"seat": seat, "enrolment": found, "form": form})


@require_POST
def unenrol(request: HttpRequest, course_id: UUID, enrolment_id: UUID) -> HttpResponse:
    seat = instructor_seat_in(member_of(request), course_id)
    found = enrolments.enrolment_in(seat, enrolment_id)
    enrolments.unenrol(seat, found)
    messages.success(request, _("%s is no longer in this course.") % found.member)
    return back_to_people(seat, found.member_id)


def back_to_people(seat: Seat, changed: UUID) -> HttpResponse:
    """Unless the instructor changed their own seat, and so may have lost that page."""
    return redirect("/") if changed == seat.member.id else redirect("people", seat.course.id)


@require_safe
def removal_list(request: HttpRequest, course_id: UUID) -> HttpResponse:
    seat = instructor_seat_in(member_of(request), course_id)
    found = removals.removed_from(seat.course).order_by("-created_at", "id")
    page = Paginator(found, PER_PAGE).get_page(request.GET.get("page"))
    return render(request, "people/removals.html", tabs_of(seat) | {"page": page})


@require_POST
def let_back_in(request: HttpRequest, course_id: UUID, removal_id: UUID) -> HttpResponse:
    found = enrolments.let_back_in(instructor_seat_in(member_of(request), course_id), removal_id)
    messages.success(request, _("%s is back in this course.") % found.member)
    return redirect("people", course_id)


@require_safe
def invitation_list(request: HttpRequest, course_id: UUID) -> HttpResponse:
    seat = instructor_seat_in(member_of(request), course_id)
    page = Paginator(invitations.waiting_in(seat.course).order_by("email"), PER_PAGE).get_page(request.GET.get("page"))
    context = tabs_of(seat) | {"page": page, "mail": settings.EMAIL_ENABLED}
    return render(request, "people/invitations.html", context)


@require_POST
def renew(request: HttpRequest, course_id: UUID, invitation_id: UUID) -> HttpResponse:
    seat = instructor_seat_in(member_of(request), course_id)
    return show_outcomes(request, [invitations.renew(seat, invitation_id)], seat=seat)


@require_POST
def withdraw(request: HttpRequest, course_id: UUID, invitation_id: UUID) -> HttpResponse:
    invitations.withdraw(instructor_seat_in(member_of(request), course_id), invitation_id)
    messages.success(request, _("The invitation is withdrawn."))
    return redirect("invitations", course_id)


@require_POST
def make_join_link(request: HttpRequest, course_id: UUID) -> HttpResponse:
    seat = instructor_seat_in(member_of(request), course_id)
    form = ExpiryForm(request.POST)
    if form.is_valid():
        joining.make_join_link(seat, form.cleaned_data["expires_at"])
    return redirect("people", course_id)


@require_POST
def revoke_join_link(request: HttpRequest, course_id: UUID) -> HttpResponse:
    joining.revoke_join_link(instructor_seat_in(member_of(request), course_id))
    messages.success(request, _("The join link no longer works. Those who joined stay in the course."))
    return redirect("people", course_id)
