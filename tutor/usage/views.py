from uuid import UUID

from django.conf import settings
from django.contrib import messages
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST, require_safe

from accounts import audit
from accounts.models import Member
from accounts.roles import member_of, require_admin
from billing.allowances import set_cap
from billing.counters import EACH_LEARNER, course_scope
from billing.models import Pack, Plan
from billing.payments import checkout, syncing
from billing.payments.client import StripeUnavailable
from billing.terms import has_subscription, packs_on_sale, plans_on_sale
from tenants.context import current_organization
from tutor.courses.access import seat_in
from tutor.site import csp
from tutor.site.posting import cleaned
from tutor.site.spreadsheets import csv_response
from tutor.usage import reports
from tutor.usage.forms import LimitForm, PackForm, PeriodForm, PlanForm

USUAL_DAYS = 30


def days_asked(request: HttpRequest) -> int:
    return cleaned(PeriodForm, request.GET)["days"] or USUAL_DAYS


def payer(request: HttpRequest) -> Member:
    return checkout.require_payer(member_of(request))


@require_safe
def usage(request: HttpRequest) -> HttpResponse:
    require_admin(member_of(request))
    days, summary = days_asked(request), reports.summary()
    labels, series = reports.questions_over_time(days)
    context = {"days": days, "labels": labels, "series": series, "limits": reports.own_limits(summary.terms)}
    return render(request, "usage/usage.html", {"summary": summary, **context})


@require_safe
def export(request: HttpRequest) -> HttpResponseBase:
    admin = require_admin(member_of(request))
    rows = [list(row.values()) for row in reports.daily(days_asked(request))]
    audit.record("usage.exported", by=admin)
    return csv_response("usage.csv", list(reports.DAILY_COLUMNS), rows)


@require_POST
def set_limit(request: HttpRequest, course_id: UUID | None = None) -> HttpResponse:
    admin = require_admin(member_of(request))
    scope = course_scope(seat_in(admin, course_id).course.id) if course_id else EACH_LEARNER
    set_cap(scope, cleaned(LimitForm, request.POST)["questions"], by=admin)
    messages.success(request, _("The limit is saved."))
    return redirect("usage")


@require_safe
def billing(request: HttpRequest) -> HttpResponse:
    payer(request)
    summary = reports.summary()
    account = summary.terms.account
    context = {
        "summary": summary,
        "terms": summary.terms,
        "has_subscription": has_subscription(account),
        "plans": plans_on_sale(),
        "packs": packs_on_sale(),
        "purchases": account.purchases.order_by("-created_at"),
    }
    response = render(request, "usage/billing.html", context)
    # Its forms end at Stripe, whose pages may be on a domain of the operator's own.
    response[csp.HEADER] = csp.policy(form_action=f"'self' https: {settings.TUTOR_STRIPE_API_BASE}")
    return response


@require_POST
def subscribe(request: HttpRequest) -> HttpResponse:
    owner, choice = payer(request), cleaned(PlanForm, request.POST)
    return redirect(checkout.subscribe(get_object_or_404(Plan, slug=choice["plan"]), choice["interval"], by=owner))


@require_POST
def buy_pack(request: HttpRequest) -> HttpResponse:
    owner, choice = payer(request), cleaned(PackForm, request.POST)
    return redirect(checkout.buy_pack(get_object_or_404(Pack, slug=choice["pack"]), by=owner))


@require_POST
def portal(request: HttpRequest) -> HttpResponse:
    return redirect(checkout.open_portal(by=payer(request)))


@require_safe
def back_from_stripe(request: HttpRequest) -> HttpResponse:
    """Arriving here proves nothing. It only saves the wait for the webhook."""
    payer(request)
    try:
        syncing.sync(current_organization())
    except StripeUnavailable:
        messages.warning(request, _("We could not check with Stripe just now. Any change will show here shortly."))
    return redirect("billing")
