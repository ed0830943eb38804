from uuid import UUID

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.http import require_http_methods, require_POST

from accounts.roles import member_of, require_admin
from tutor.chat import context_lines, privacy
from tutor.chat.forms import SettingsForm
from tutor.courses.access import document_for
from tutor.llm.routes import routes


@require_http_methods(["GET", "HEAD", "POST"])
def tutor_settings(request: HttpRequest) -> HttpResponse:
    admin = require_admin(member_of(request))
    form = SettingsForm(request.POST if request.method == "POST" else None, initial=privacy.tutor_settings())
    if form.is_valid():
        privacy.change_settings(by=admin, **form.cleaned_data)
        messages.success(request, _("Saved."))
        return redirect("chat:settings")
    return render(request, "chat/settings.html", {"form": form, "models": [route.name for route in routes()]})


@require_POST
def masking(request: HttpRequest, document_id: UUID) -> HttpResponse:
    seat, document = document_for(member_of(request), document_id)
    privacy.set_masking(seat, document, masked="masked" in request.POST)
    messages.success(request, _("Saved."))
    return redirect("courses:document", seat.course.id, document.id)


@require_POST
def write_context_lines(request: HttpRequest, document_id: UUID) -> HttpResponse:
    seat, document = document_for(member_of(request), document_id)
    context_lines.request_lines(seat, document)
    return redirect("courses:document", seat.course.id, document.id)
