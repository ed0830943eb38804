"""Links are shown in the reply to the form that made them, and kept nowhere: not in a session, nor in a cookie."""

from collections.abc import Sequence

from django.conf import settings
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils.cache import add_never_cache_headers

from tutor.courses.access import Seat
from tutor.people.outcomes import Outcome
from tutor.site.spreadsheets import cell


def show_outcomes(
    request: HttpRequest, outcomes: Sequence[Outcome], *, skipped: Sequence[str] = (), seat: Seat | None = None
) -> HttpResponse:
    all_links = "\n".join(f"{cell(outcome.email)}\t{outcome.link}" for outcome in outcomes if outcome.link)
    context = {
        "outcomes": outcomes,
        "skipped": skipped,
        "seat": seat,
        "all_links": all_links,
        "mail": settings.EMAIL_ENABLED,
    }
    response = render(request, "people/outcomes.html", context)
    add_never_cache_headers(response)
    return response
