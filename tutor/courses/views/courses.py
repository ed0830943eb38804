from uuid import UUID

from django.contrib import messages
from django.db.models import Count, OuterRef, Subquery
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST, require_safe

from accounts.roles import member_of
from tutor.courses import courses, preview
from tutor.courses.access import Seat, courses_of, instructor_seat_in, own_seat_in, staff_seat_in
from tutor.courses.forms import CopyForm, CourseForm, PreviewForm
from tutor.courses.models import Enrolment, Material
from tutor.site.posting import form_page, posted


@require_safe
def home(request: HttpRequest) -> HttpResponse:
    """A learner with one course goes straight to it."""
    member = member_of(request)
    current = list(courses_of(member).filter(archived_at=None)[:2])
    if len(current) == 1 and not member.may_create_courses:
        return redirect(current[0])
    return redirect("courses:list")


@form_page
def course_list(request: HttpRequest) -> HttpResponse:
    member = member_of(request)
    form = CourseForm(posted(request))
    if form.is_valid():
        return redirect("courses:documents", courses.create_course(**form.cleaned_data, by=member).id)
    read = Material.objects.filter(course=OuterRef("id")).exclude(document__version=None).values("course")
    listed = courses_of(member).annotate(
        role=Subquery(Enrolment.objects.filter(course=OuterRef("id"), member=member).values("role")),
        document_count=Subquery(read.annotate(count=Count("document")).values("count")),
    )
    ordered = list(listed.order_by("title"))
    context = {
        "form": form,
        "current": [course for course in ordered if not course.archived_at],
        "archived": [course for course in ordered if course.archived_at],
    }
    return render(request, "courses/list.html", context)


def settings_page(request: HttpRequest, seat: Seat, **bound: object) -> HttpResponse:
    course = seat.course
    context = {
        "seat": seat,
        "form": CourseForm(initial={"title": course.title, "description": course.description}),
        "copy_form": CopyForm(prefix="copy"),
    }
    return render(request, "courses/settings.html", context | bound)


@form_page
def course_settings(request: HttpRequest, course_id: UUID) -> HttpResponse:
    seat = instructor_seat_in(member_of(request), course_id)
    if request.method != "POST":
        return settings_page(request, seat)
    form = CourseForm(request.POST)
    if not form.is_valid():
        return settings_page(request, seat, form=form)
    courses.update_course(seat, **form.cleaned_data)
    messages.success(request, _("Saved."))
    return redirect("courses:settings", course_id)


@require_POST
def copy(request: HttpRequest, course_id: UUID) -> HttpResponse:
    seat = instructor_seat_in(member_of(request), course_id)
    form = CopyForm(request.POST, prefix="copy")
    if not form.is_valid():
        return settings_page(request, seat, copy_form=form)
    course = courses.copy_course(seat, **form.cleaned_data)
    messages.success(request, _("This is the copy. Check its dates, then invite the new learners."))
    return redirect("courses:documents", course.id)


@require_POST
def archive(request: HttpRequest, course_id: UUID) -> HttpResponse:
    seat = instructor_seat_in(member_of(request), course_id)
    course = courses.update_course(seat, archived="restore" not in request.POST)
    messages.success(request, _("The course is archived.") if course.archived_at else _("The course is restored."))
    return redirect("courses:settings", course_id)


@require_POST
def delete(request: HttpRequest, course_id: UUID) -> HttpResponse:
    seat = instructor_seat_in(member_of(request), course_id)
    if request.POST.get("title", "").split() != seat.course.title.split():
        messages.error(request, _("That is not the course's title, so nothing was deleted."))
        return redirect("courses:settings", course_id)
    courses.delete_course(seat)
    messages.success(request, _("The course is deleted."))
    return redirect("courses:list")


@form_page
def start_preview(request: HttpRequest, course_id: UUID) -> HttpResponse:
    seat = staff_seat_in(member_of(request), course_id)
    form = PreviewForm(seat.course, posted(request))
    if not form.is_valid():
        return render(request, "courses/preview.html", {"seat": seat, "form": form})
    preview.start(request, seat.course, form.cleaned_data["groups"])
    return redirect(seat.course)


@require_POST
def end_preview(request: HttpRequest, course_id: UUID) -> HttpResponse:
    seat = own_seat_in(member_of(request), course_id)
    preview.end(request, seat.course)
    return redirect("courses:documents" if seat.is_staff else "courses:material", course_id)
