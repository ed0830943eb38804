from uuid import UUID

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST, require_safe

from accounts.roles import member_of
from tenants.problems import Problem
from tutor.chat import rendering
from tutor.courses.access import staff_seat_in
from tutor.evaluation import reviewing
from tutor.evaluation.diagnosis import explain
from tutor.evaluation.forms import AnswerFilterForm, ExpectedForm
from tutor.site.posting import form_page, posted


@require_safe
def answer_list(request: HttpRequest, course_id: UUID) -> HttpResponse:
    seat = staff_seat_in(member_of(request), course_id)
    form = AnswerFilterForm(request.GET)
    chosen = form.cleaned_data if form.is_valid() else {}
    selection = chosen.get("show") or "all"
    found = list(reviewing.answers_in(seat, selection, chosen.get("before"))[: reviewing.PAGE_SIZE + 1])
    shown = found[: reviewing.PAGE_SIZE]
    context = {
        "seat": seat,
        "selection": selection,
        "rows": [(one, reviewing.as_staff_read(one.question, one), reviewing.asker_name(one)) for one in shown],
        "older": shown[-1].created_at.isoformat() if len(found) > len(shown) else None,
    }
    return render(request, "evaluation/answers.html", context)


@form_page
def why(request: HttpRequest, message_id: UUID) -> HttpResponse:
    """The expected sentence is posted, since it is course text and addresses end up in logs."""
    seat, message = reviewing.reviewed_answer(member_of(request), message_id)
    form = ExpectedForm(posted(request))
    explanation = explain(seat, message, form.cleaned_data["expected"] if form.is_valid() else "")
    answer = rendering.render(message.answer, message.links)
    return render(request, "evaluation/why.html", {"seat": seat, "form": form, "why": explanation, "answer": answer})


@require_POST
def keep(request: HttpRequest, message_id: UUID) -> HttpResponse:
    seat, message = reviewing.reviewed_answer(member_of(request), message_id)
    form = ExpectedForm(request.POST)
    try:
        if not form.is_valid():
            raise Problem(form.errors["expected"][0])
        golden = reviewing.keep_as_golden(seat, message, form.cleaned_data["expected"])
    except Problem as problem:
        messages.error(request, str(problem))
        return redirect("evaluation:why", message_id)
    messages.success(request, _("It is in the golden set now. You can reword it here."))
    return redirect("evaluation:question", seat.course.id, golden.id)
