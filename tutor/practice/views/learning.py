"""The pages where a member practises."""

from uuid import UUID

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe

from accounts.models import ApiKey
from accounts.rates import count_call
from accounts.roles import member_of
from tenants.problems import Problem
from tutor.courses.access import Seat, seat_in
from tutor.practice import mastery, rounds, steps
from tutor.practice.access import round_in, sources_of
from tutor.practice.forms import ModeForm, RoundForm, StepForm
from tutor.practice.models import State, Step
from tutor.site.posting import cleaned, form_page, posted
from tutor.site.rest import RateLimited


def limit_rate(seat: Seat) -> None:
    if (calls := count_call(ApiKey(member=seat.member))) and calls.is_exceeded:
        raise RateLimited(calls)


@form_page
@never_cache
def overview(request: HttpRequest, course_id: UUID) -> HttpResponse:
    seat = seat_in(member_of(request), course_id)
    form = RoundForm(seat, posted(request))
    if form.is_valid():
        limit_rate(seat)
        try:
            return redirect(rounds.start_round(seat, cleaned(ModeForm, request.POST)["mode"], **form.cleaned_data))
        except Problem as problem:
            messages.warning(request, str(problem))
    context = {"seat": seat, "form": form, "overview": rounds.overview_of(seat)}
    return render(request, "practice/overview.html", context | {"has_sources": sources_of(seat).exists()})


@require_POST
def forget(request: HttpRequest, course_id: UUID) -> HttpResponse:
    mastery.forget(seat_in(member_of(request), course_id))
    messages.success(request, _("Your practice record is cleared, and the tutor no longer knows of it."))
    return redirect("practice:overview", course_id)


@require_safe
@never_cache
def round_page(request: HttpRequest, course_id: UUID, round_id: UUID) -> HttpResponse:
    """The first question that is not finished, or else the results."""
    seat = seat_in(member_of(request), course_id)
    progress = rounds.progress_of(seat, round_in(seat, round_id))
    if progress.next:
        return shown(request, seat, progress, progress.next)
    context = {"seat": seat, "progress": progress, "due": rounds.due_cards(seat).count()}
    return render(request, "practice/summary.html", context)


@form_page
@never_cache
def step_page(request: HttpRequest, course_id: UUID, round_id: UUID, position: int) -> HttpResponse:
    seat = seat_in(member_of(request), course_id)
    progress = rounds.progress_of(seat, round_in(seat, round_id))
    if not (step := progress.at(position)):
        messages.info(request, _("That question is no longer in use, so it was left out."))
        return redirect(progress.round)
    if request.method != "POST":
        return shown(request, seat, progress, step)
    asked = cleaned(StepForm, request.POST)
    try:
        if asked["text"] and asked["action"] != "skip":
            limit_rate(seat)
        steps.act(seat, step, **asked)
    except Problem as problem:
        return shown(request, seat, progress, step, str(problem))
    moves_on = step.state in (State.SKIPPED, State.RECALLED, State.FORGOTTEN)
    return redirect(progress.round if moves_on else step)


def shown(request: HttpRequest, seat: Seat, progress: rounds.Progress, step: Step, problem: str = "") -> HttpResponse:
    context = {"seat": seat, "progress": progress, "step": step, "problem": problem}
    helps = {"hint": steps.hint_of(step), "clarification": steps.clarification_of(seat, step)}
    return render(request, "practice/step.html", context | helps)
