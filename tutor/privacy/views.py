from django.contrib import messages
from django.contrib.auth import logout
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_POST, require_safe

from accounts.forms import refusals_shown_on
from accounts.roles import member_of, require_admin
from tenants.context import current_organization
from tutor.llm.routes import routes
from tutor.privacy import deletion, erasure, retention
from tutor.privacy.forms import ConfirmForm, MemberForm, RetentionForm
from tutor.privacy.models import Keeping
from tutor.privacy.organization_export import export_organization
from tutor.privacy.own_export import export_own_data
from tutor.site.posting import form_page


@require_safe
def own_data(request: HttpRequest) -> HttpResponse:
    return render(request, "privacy/own.html", {"keeping": Keeping.current(), "has_model": bool(routes())})


@require_POST
def export_own(request: HttpRequest) -> HttpResponseBase:
    return export_own_data(member_of(request))


@require_POST
def erase_history(request: HttpRequest) -> HttpResponse:
    erasure.erase_history(member_of(request))
    messages.success(request, _("Your conversations and practice have been erased."))
    return redirect("privacy:own")


@require_POST
def erase_account(request: HttpRequest) -> HttpResponse:
    member = member_of(request)
    erasure.erase_member(member, by=member)
    logout(request)
    messages.success(request, _("Your account has been deleted, with all that you asked and practised."))
    return redirect("account_login")


@form_page
def organization_data(request: HttpRequest) -> HttpResponse:
    """Of its several forms, the one whose field was posted is acted on."""
    admin, keeping = require_admin(member_of(request)), Keeping.current()
    sent = dict.fromkeys(request.POST, request.POST)
    period = RetentionForm(sent.get("conversation_days"), initial={"conversation_days": keeping.conversation_days})
    erase, confirm = MemberForm(sent.get("member")), ConfirmForm(sent.get("confirm"), current_organization().slug)
    if period.is_valid():
        retention.set_retention(period.cleaned_data["conversation_days"], by=admin)
        return done(request, _("Saved."))
    if erase.is_valid():
        with refusals_shown_on(erase):
            erasure.erase_member(erase.cleaned_data["member"], by=admin)
            return done(request, _("The member has been erased."))
    if confirm.is_valid():
        with refusals_shown_on(confirm):
            deletion.request_deletion(confirm.cleaned_data["confirm"], by=admin)
            return redirect("privacy:organization")
    context = {"keeping": keeping, "period": period, "erase": erase, "confirm": confirm, "wait": deletion.WAIT.days}
    return render(request, "privacy/organization.html", context)


def done(request: HttpRequest, message: str) -> HttpResponse:
    messages.success(request, message)
    return redirect("privacy:organization")


@require_POST
def export_all(request: HttpRequest) -> HttpResponseBase:
    return export_organization(by=member_of(request))


@require_POST
def keep_organization(request: HttpRequest) -> HttpResponse:
    deletion.cancel_deletion(by=member_of(request))
    return done(request, _("The organization will not be deleted."))
