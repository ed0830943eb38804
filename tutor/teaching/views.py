from collections.abc import Callable
from uuid import UUID

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST

from accounts.forms import refusals_shown_on
from accounts.roles import member_of
from tutor.courses.access import Seat, staff_seat_in
from tutor.llm.routes import routes
from tutor.site.posting import form_page, posted
from tutor.teaching import arrangements
from tutor.teaching.forms import AssignmentForm, PauseForm, TeachingForm
from tutor.teaching.models import Teaching


def saved(request: HttpRequest, seat: Seat, form: forms.Form, verb: Callable[..., object]) -> bool:
    if form.is_valid():
        with refusals_shown_on(form):
            verb(seat, **form.cleaned_data)
            messages.success(request, _("Saved."))
    return form.is_valid()


@form_page
def style(request: HttpRequest, course_id: UUID) -> HttpResponse:
    seat = staff_seat_in(member_of(request), course_id)
    teaching = Teaching.of(course_id)
    form = TeachingForm(posted(request), initial={"style": teaching.style, "instructions": teaching.instructions})
    if saved(request, seat, form, arrangements.set_teaching):
        return redirect("teaching:style", course_id)
    return render(request, "teaching/style.html", {"seat": seat, "form": form, "has_model": bool(routes())})


@form_page
def pauses(request: HttpRequest, course_id: UUID) -> HttpResponse:
    seat, form = staff_seat_in(member_of(request), course_id), PauseForm(posted(request))
    if saved(request, seat, form, arrangements.add_pause):
        return redirect("teaching:pauses", course_id)
    return render(request, "teaching/pauses.html", {"seat": seat, "form": form, "pauses": arrangements.pauses_of(seat)})


@require_POST
def cancel_pause(request: HttpRequest, course_id: UUID, pause_id: UUID) -> HttpResponse:
    arrangements.cancel_pause(staff_seat_in(member_of(request), course_id), pause_id)
    return redirect("teaching:pauses", course_id)


@form_page
def assignments(request: HttpRequest, course_id: UUID) -> HttpResponse:
    """`?edit=` fills the form in with that assignment."""
    seat = staff_seat_in(member_of(request), course_id)
    assigned = arrangements.assignments_of(seat)
    edited = next((each for each in assigned if str(each.document.id) == request.GET.get("edit")), None)
    initial = {name: getattr(edited, name, None) for name in AssignmentForm.base_fields}
    form = AssignmentForm(seat, posted(request), initial=initial)
    if saved(request, seat, form, arrangements.set_assignment):
        return redirect("teaching:assignments", course_id)
    context = {"seat": seat, "form": form, "assignments": assigned, "edited": edited}
    return render(request, "teaching/assignments.html", context)
