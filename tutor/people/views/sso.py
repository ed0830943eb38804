from collections.abc import Iterator
from contextlib import contextmanager

import requests
from allauth.account.utils import get_next_redirect_url
from allauth.socialaccount.adapter import get_adapter
from allauth.socialaccount.providers.base import AuthProcess
from allauth.socialaccount.providers.openid_connect.views import callback
from django.contrib.auth.decorators import login_not_required
from django.http import Http404, HttpRequest, HttpResponse
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_GET

from accounts.sso import PROVIDER_ID, current_sso
from tutor.people.sso import SignOnFailed


@contextmanager
def talking_to_provider() -> Iterator[None]:
    if not current_sso():
        raise Http404
    try:
        yield
    # allauth reads the provider's replies on trust, so one that lacks a field surfaces as KeyError.
    except (requests.RequestException, KeyError) as error:
        raise SignOnFailed from error


@login_not_required
@never_cache
@require_GET
def start(request: HttpRequest) -> HttpResponse:
    """A link and not a form, which the content security policy would stop at the provider's door."""
    with talking_to_provider():
        provider = get_adapter().get_provider(request, PROVIDER_ID)
        return provider.redirect(request, AuthProcess.LOGIN, get_next_redirect_url(request))


@login_not_required
@never_cache
@require_GET
def finish(request: HttpRequest, provider_id: str) -> HttpResponse:
    with talking_to_provider():
        return callback(request, provider_id)
