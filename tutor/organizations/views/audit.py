from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse, HttpResponseBase
from django.shortcuts import render
from django.views.decorators.http import require_GET, require_safe

from accounts import audit
from accounts.forms import valid_part_of
from accounts.roles import member_of
from tutor.organizations.audit_export import export_audit_log
from tutor.organizations.forms import AuditSearchForm

PER_PAGE = 50


@require_safe
def log(request: HttpRequest) -> HttpResponse:
    form = AuditSearchForm(request.GET)
    entries = audit.search(by=member_of(request), **valid_part_of(form))
    if not request.GET.get("action"):  # One for every question would bury all that people did.
        entries = entries.exclude(action="answer.given")
    page = Paginator(entries, PER_PAGE).get_page(request.GET.get("page"))
    context = {"form": form, "page": page, "lines": audit.named(list(page)), "actions": audit.recent_actions()}
    return render(request, "organizations/audit.html", context)


@require_GET
def export(request: HttpRequest) -> HttpResponseBase:
    return export_audit_log(by=member_of(request), **valid_part_of(AuditSearchForm(request.GET)))
