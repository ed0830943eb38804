from urllib.parse import urlsplit

from allauth.core import ratelimit
from django.conf import settings
from django.contrib.auth.decorators import login_not_required
from django.core.exceptions import ValidationError
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods, require_safe

from billing.payments.checkout import require_billing
from billing.terms import TRIAL, packs_on_sale, plans_on_sale, trial_plan
from tenants.problems import Problem
from tutor.organizations.signup import trials
from tutor.organizations.signup.forms import FindForm, SignupForm
from tutor.organizations.slugs import validate_slug
from tutor.site import csp


class SignupClosed(Problem):
    status = 404
    code = "signup_closed"


def require_open() -> None:
    if not trials.is_open():
        raise SignupClosed(_("Sign-up is closed here. Ask the operator of this service for an organization."))


def leading_to_organizations(response: HttpResponse) -> HttpResponse:
    """Lets the page's form end on an organization's host, which may be a domain of its own."""
    root = urlsplit(settings.TUTOR_URL)
    response[csp.HEADER] = csp.policy(form_action=f"'self' https: {root.scheme}://*.{root.netloc}")
    return response


@login_not_required
@require_safe
def landing(request: HttpRequest) -> HttpResponse:
    if not settings.BILLING_ON:
        return find(request)
    return render(request, "signup/landing.html", {"is_open": trials.is_open(), "trial_days": TRIAL.days})


@login_not_required
@require_safe
def find(request: HttpRequest) -> HttpResponse:
    form = FindForm(request.GET if "subdomain" in request.GET else None)
    if form.is_valid():
        return redirect(form.cleaned_data["subdomain"].url)
    context = {"form": form, "root": urlsplit(settings.TUTOR_URL).netloc, "is_open": trials.is_open()}
    return leading_to_organizations(render(request, "signup/find.html", context))


@login_not_required
@require_safe
def pricing(request: HttpRequest) -> HttpResponse:
    require_billing()
    offers = {"plans": plans_on_sale(), "packs": packs_on_sale(), "trial": trial_plan()}
    return render(request, "signup/pricing.html", {"is_open": trials.is_open(), "trial_days": TRIAL.days, **offers})


@login_not_required
@require_http_methods(["GET", "HEAD", "POST"])
def signup(request: HttpRequest) -> HttpResponse:
    require_open()
    form = SignupForm(request.POST if request.method == "POST" else None)
    status = 200
    if form.is_valid():
        application = trials.Application(**form.cleaned_data)
        if ratelimit.consume(request, action="start_trial", key=application.mailbox):
            trials.send_link(application)
            return render(request, "signup/sent.html", {"application": application})
        form.add_error(None, _("Several links have been sent already. Use one of them, or try again in an hour."))
        status = 429
    return render(request, "signup/signup.html", {"form": form, "trial_days": TRIAL.days}, status=status)


@login_not_required
@require_http_methods(["GET", "HEAD", "POST"])
def confirm(request: HttpRequest, token: str) -> HttpResponse:
    """Only a POST creates anything, since mail scanners open links."""
    require_open()
    application = trials.application_in(token)
    try:
        if request.method == "POST":
            return redirect(trials.start_trial(application))
        validate_slug(application.slug)
    except ValidationError:
        # Someone else took the subdomain meanwhile. The form says so.
        context = {"form": SignupForm(vars(application)), "trial_days": TRIAL.days}
        return render(request, "signup/signup.html", context, status=409)
    host = f"{application.slug}.{urlsplit(settings.TUTOR_URL).netloc}"
    return leading_to_organizations(render(request, "signup/confirm.html", {"application": application, "host": host}))
