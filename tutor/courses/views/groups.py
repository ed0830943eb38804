from uuid import UUID

from django.contrib import messages
from django.db.models import Count
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from accounts.roles import member_of
from tenants.problems import Conflict
from tutor.courses import groups
from tutor.courses.access import group_in, instructor_seat_in
from tutor.courses.forms import GroupForm
from tutor.site.posting import form_page, posted


@form_page
def group_list(request: HttpRequest, course_id: UUID) -> HttpResponse:
    seat = instructor_seat_in(member_of(request), course_id)
    form = GroupForm(posted(request))
    if form.is_valid():
        try:
            groups.create_group(seat, form.cleaned_data["name"])
            return redirect("courses:groups", course_id)
        except Conflict as conflict:
            form.add_error("name", str(conflict))
    listed = seat.course.groups.annotate(size=Count("enrolments")).order_by("name")
    return render(request, "courses/groups.html", {"seat": seat, "form": form, "groups": listed})


@require_POST
def rename(request: HttpRequest, course_id: UUID, group_id: UUID) -> HttpResponse:
    seat = instructor_seat_in(member_of(request), course_id)
    group, form = group_in(seat, group_id), GroupForm(request.POST)
    if not form.is_valid():
        messages.error(request, _("Give the group a name of at most 100 characters."))
        return redirect("courses:groups", course_id)
    try:
        groups.rename_group(seat, group, form.cleaned_data["name"])
        messages.success(request, _("The group is renamed."))
    except Conflict as conflict:
        messages.error(request, str(conflict))
    return redirect("courses:groups", course_id)


@require_POST
def delete(request: HttpRequest, course_id: UUID, group_id: UUID) -> HttpResponse:
    seat = instructor_seat_in(member_of(request), course_id)
    groups.delete_group(seat, group_in(seat, group_id))
    messages.success(request, _("The group is deleted."))
    return redirect("courses:groups", course_id)
