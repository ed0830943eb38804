from uuid import UUID

from django.contrib import messages
from django.core.paginator import Paginator
from django.forms import UUIDField
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST, require_safe

from accounts.forms import refusals_shown_on
from accounts.roles import member_of
from tutor.courses.access import seat_in, staff_seat_in
from tutor.insights import gaps, inbox, telling
from tutor.insights.forms import AnswerForm
from tutor.insights.models import GapStatus
from tutor.insights.wording import with_messages
from tutor.site.posting import form_page, posted

PER_PAGE = 25


@require_safe
def gap_list(request: HttpRequest, course_id: UUID) -> HttpResponse:
    seat = staff_seat_in(member_of(request), course_id)
    tab = request.GET.get("show", "")
    tab = tab if tab in ("sent", *GapStatus.values) else GapStatus.OPEN
    ranked = inbox.ranked_gaps(seat, sent=True) if tab == "sent" else inbox.ranked_gaps(seat, tab)
    page = Paginator(ranked, PER_PAGE).get_page(request.GET.get("page"))
    entries = inbox.entries([row["gap"] for row in page])
    return render(request, "insights/inbox.html", {"seat": seat, "tab": tab, "page": page, "entries": entries})


@form_page
def gap(request: HttpRequest, gap_id: UUID) -> HttpResponse:
    seat, found = inbox.gap_for(member_of(request), gap_id)
    entry = inbox.entry_of(seat, found)
    form = AnswerForm(posted(request), initial=gaps.answer_of(found) or {"question": entry and entry.question})
    if form.is_valid():
        with refusals_shown_on(form):
            gaps.answer_gap(seat, found, **form.cleaned_data)
            messages.success(request, _("Published. The tutor will cite it in a moment, and those who asked are told."))
            return redirect("insights:inbox", seat.course.id)
    page = Paginator(with_messages(found.asks.order_by("-sent", "-id")), PER_PAGE).get_page(request.GET.get("page"))
    context = {
        "seat": seat,
        "gap": found,
        "entry": entry,
        "form": form,
        "page": page,
        "similar": inbox.similar_to(found),
    }
    return render(request, "insights/gap.html", context | {"questions": [inbox.asked(ask) for ask in page]})


@require_POST
def dismiss(request: HttpRequest, gap_id: UUID) -> HttpResponse:
    seat, found = inbox.gap_for(member_of(request), gap_id)
    dismissed = "reopen" not in request.POST
    gaps.set_dismissed(seat, found, dismissed=dismissed)
    messages.success(request, _("Dismissed. Questions like it stay out of the inbox.") if dismissed else _("Reopened."))
    return redirect("insights:inbox", seat.course.id)


@require_POST
def separate(request: HttpRequest, gap_id: UUID, ask_id: int) -> HttpResponse:
    seat, found = inbox.gap_for(member_of(request), gap_id)
    gaps.separate(seat, found, ask_id)
    messages.success(request, _("That question now has its own place in the inbox."))
    return redirect(found)


@require_POST
def merge(request: HttpRequest, gap_id: UUID) -> HttpResponse:
    seat, found = inbox.gap_for(member_of(request), gap_id)
    gaps.merge(seat, found, UUIDField().clean(request.POST.get("other")))
    messages.success(request, _("They are one now, and one answer will reach all who asked."))
    return redirect(found)


@require_safe
def answers(request: HttpRequest, course_id: UUID) -> HttpResponse:
    seat = seat_in(member_of(request), course_id)
    answered = telling.with_answers(telling.answered_asks(seat)).order_by("answer_seen", "-id")
    page = Paginator(answered, PER_PAGE).get_page(request.GET.get("page"))
    asks = list(page)
    telling.mark_seen(seat)
    return render(request, "insights/answers.html", {"seat": seat, "page": page, "asks": asks})
