from uuid import UUID

from django.conf import settings
from django.contrib import messages
from django.core.paginator import Paginator
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.translation import gettext as _
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from accounts.credentials import require_still_signed_in
from accounts.keys import create_key, keys_seen_by, revoke_key
from accounts.roles import member_of
from tutor.organizations.forms import KeyForm

PER_PAGE = 50


@never_cache
def key_list(request: HttpRequest) -> HttpResponse:
    member, form, secret = member_of(request), KeyForm(request.POST or None), None
    if form.is_valid():
        with transaction.atomic():
            require_still_signed_in(member)
            _key, secret = create_key(member, **form.cleaned_data)
        form = KeyForm()
    page = Paginator(keys_seen_by(member).order_by("-created_at"), PER_PAGE).get_page(request.GET.get("page"))
    context = {"page": page, "form": form, "secret": secret, "api_url": f"{settings.TUTOR_URL}/api/v1"}
    return render(request, "organizations/keys.html", context)


@require_POST
def revoke(request: HttpRequest, key_id: UUID) -> HttpResponse:
    member = member_of(request)
    revoke_key(get_object_or_404(keys_seen_by(member), id=key_id), by=member)
    messages.success(request, _("The key no longer works."))
    return redirect("keys")
