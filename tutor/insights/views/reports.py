from uuid import UUID

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.formats import date_format
from django.utils.translation import gettext as _
from django.views.decorators.http import require_safe

from accounts.roles import member_of
from tutor.courses.access import instructor_seat_in
from tutor.insights import reports
from tutor.site.charts import Series

MOST_COLUMNS = 31
PER_PAGE = 10


@require_safe
def insights(request: HttpRequest, course_id: UUID) -> HttpResponse:
    seat = instructor_seat_in(member_of(request), course_id)
    days = {str(period): period for period in reports.PERIODS}.get(request.GET.get("days", ""), 30)
    found = reports.insights_of(seat, days)
    step = 1 if days <= MOST_COLUMNS else 7
    columns = [found.activity[start : start + step] for start in range(0, days, step)]
    context = {
        "seat": seat,
        "days": days,
        "insights": found,
        "labels": [date_format(column[0].day, "j M") for column in columns],
        "series": [
            Series(_("Answered"), [sum(day.answered + day.quoted for day in column) for column in columns]),
            Series(_("Refused"), [sum(day.refused for day in column) for column in columns]),
        ],
        "page": Paginator(reports.never_cited(seat), PER_PAGE).get_page(request.GET.get("page")),
    }
    return render(request, "insights/insights.html", context)
