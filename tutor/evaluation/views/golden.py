from uuid import UUID

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST, require_safe

from accounts.forms import refusals_shown_on
from accounts.roles import member_of
from tenants.problems import Problem
from tutor.courses.access import staff_seat_in
from tutor.evaluation import files, golden, report_cards
from tutor.evaluation.forms import GoldenQuestionForm, ImportForm
from tutor.site.posting import form_page, posted

PAGE_SIZE = 50


@require_safe
def report_card(request: HttpRequest, course_id: UUID) -> HttpResponse:
    seat = staff_seat_in(member_of(request), course_id)
    return render(request, "evaluation/report_card.html", {"seat": seat, "card": report_cards.report_card(seat.course)})


@form_page
def question_list(request: HttpRequest, course_id: UUID) -> HttpResponse:
    seat = staff_seat_in(member_of(request), course_id)
    form = ImportForm(posted(request), request.FILES or None)
    if form.is_valid():
        try:
            stored = golden.store(seat, files.read(form.cleaned_data["file"]))
            messages.success(
                request, _("%(added)d added, %(changed)d changed, %(unchanged)d unchanged.") % vars(stored)
            )
            return redirect("evaluation:questions", course_id)
        except Problem as problem:
            form.add_error("file", _("Nothing was imported. %s") % problem)
    page = Paginator(seat.course.golden_questions.order_by("-created_at"), PAGE_SIZE).get_page(request.GET.get("page"))
    return render(request, "evaluation/questions.html", {"seat": seat, "page": page, "form": form})


@form_page
def question(request: HttpRequest, course_id: UUID, golden_id: UUID | None = None) -> HttpResponse:
    seat = staff_seat_in(member_of(request), course_id)
    known = golden.golden_question_in(seat, golden_id) if golden_id else None
    form = GoldenQuestionForm(seat, posted(request), known)
    if form.is_valid():
        with refusals_shown_on(form):
            if known:
                golden.change_golden_question(seat, known, **form.label())
            else:
                golden.add_golden_question(seat, **form.label())
            messages.success(request, _("The question is saved, and will be checked in a moment."))
            return redirect("evaluation:questions", course_id)
    return render(request, "evaluation/question.html", {"seat": seat, "form": form, "golden": known})


@require_POST
def delete(request: HttpRequest, course_id: UUID, golden_id: UUID) -> HttpResponse:
    seat = staff_seat_in(member_of(request), course_id)
    golden.delete_golden_question(seat, golden.golden_question_in(seat, golden_id))
    messages.success(request, _("The question is deleted."))
    return redirect("evaluation:questions", course_id)


@require_safe
def export(request: HttpRequest, course_id: UUID) -> HttpResponseBase:
    seat = staff_seat_in(member_of(request), course_id)
    return files.export_golden_set(seat, request.GET.get("type", "jsonl"))
