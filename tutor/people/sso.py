"""Signing in through the organization's OpenID provider: allauth speaks the protocol, and this picks the member."""

import re
from typing import Any, NoReturn

import requests
from allauth.core.exceptions import ImmediateHttpResponse
from allauth.socialaccount.adapter import DefaultSocialAccountAdapter
from allauth.socialaccount.models import SocialApp, SocialLogin
from django.core.exceptions import ValidationError
from django.db import transaction
from django.http import HttpRequest
from django.urls import Resolver404, resolve
from django.utils.translation import gettext as _

from accounts import audit
from accounts.credentials import confirm_address, lock, take_turns
from accounts.models import Member, SingleSignOn
from accounts.outbound import guarded_session
from accounts.sso import PROVIDER_ID, current_sso, discovery_address
from accounts.views.links import sign_in
from tenants.problems import Problem
from tutor.people.accepting import new_learner
from tutor.people.joining import live_join_link
from tutor.people.models import Invitation
from tutor.people.rosters import address_from


class SignOnRefused(Problem):
    status = 403
    code = "sso_refused"


class SignOnFailed(Problem):
    code = "sso_failed"

    def __init__(self) -> None:
        super().__init__(
            _("Single sign-on did not finish. Start again. If it keeps failing, an admin should check its settings.")
        )


class SignOnAdapter(DefaultSocialAccountAdapter):
    def list_apps(
        self, request: HttpRequest, provider: str | None = None, client_id: str | None = None
    ) -> list[SocialApp]:
        sso = current_sso()
        if not sso or provider not in (None, PROVIDER_ID):
            return []
        options = {
            "server_url": discovery_address(sso.issuer),
            "token_auth_method": sso.token_auth_method,
            "oauth_pkce_enabled": True,
            "openid_configuration_overrides": {"issuer": sso.issuer},
        }
        return [
            SocialApp(
                provider="openid_connect",
                provider_id=PROVIDER_ID,
                name=sso.name,
                client_id=sso.client_id,
                secret=sso.client_secret,
                settings=options,
            )
        ]

    def get_requests_session(self) -> requests.Session:
        return guarded_session()

    def on_authentication_error(self, request: HttpRequest, *args: Any, **kwargs: Any) -> NoReturn:
        # Anyone can write this address, so the page repeats a code and no free text.
        if re.fullmatch(r"[a-z_]{1,40}", code := request.GET.get("error", "")):
            message = _("The provider answered “%s”. Unless you cancelled, an admin should check who may use it there.")
            raise SignOnRefused(message % code)
        # allauth puts the body of the provider's reply into its exception.
        if re.search("(invalid|unauthorized)_client", str(kwargs.get("exception"))):
            raise SignOnRefused(_("The provider refused the client ID or secret. An admin should enter a current one."))
        raise SignOnFailed

    def pre_social_login(self, request: HttpRequest, sociallogin: SocialLogin) -> NoReturn:
        token, userinfo = (sociallogin.account.extra_data.get(part, {}) for part in ("id_token", "userinfo"))
        if not token or token.get("sub") != userinfo.get("sub"):
            raise SignOnFailed
        next_page = sociallogin.get_redirect_url(request)
        member = admit(userinfo | token, sociallogin.provider.app, joining=is_join_link(next_page))
        raise ImmediateHttpResponse(sign_in(request, member, next_page))


def is_join_link(path: str | None) -> bool:
    try:
        match = resolve(path or "")
    except Resolver404:
        return False
    return match.url_name == "join" and bool(live_join_link(match.kwargs["token"]))


@transaction.atomic
def admit(claims: dict[str, Any], app: SocialApp, *, joining: bool) -> Member:
    """A newcomer needs an invitation or a join link, unless the organization admits its whole domain."""
    take_turns()
    # The settings may have changed while the provider was answering.
    sso = SingleSignOn.objects.select_for_update().filter(issuer=claims["iss"], client_id=app.client_id).first()
    subject = str(claims["sub"])
    if not sso or not 0 < len(subject) <= 255 or not subject.isprintable():
        raise SignOnFailed
    email = allowed_address(claims, sso)
    name = " ".join("".join(filter(str.isprintable, str(claims.get("name") or ""))).split())[:200]
    member = Member.objects.filter(sso_subject=subject).first() or Member.objects.filter(email=email).first()
    if not member:
        if not (sso.admit_new or joining or Invitation.objects.live().filter(email=email).exists()):
            raise SignOnRefused(_("%s has no account here. Ask your instructor for an invitation.") % email)
        member = new_learner(email, name, confirmed=True)
    check_may_enter(lock(member), subject, sso)
    confirm_address(member)
    if member.sso_subject != subject:
        member.sso_subject, member.name = subject, member.name or name
        member.save(update_fields=["sso_subject", "name"])
        audit.record("member.sso_linked", by=member, target=member)
    return member


def allowed_address(claims: dict[str, Any], sso: SingleSignOn) -> str:
    try:
        email = address_from(str(claims.get("email") or ""))
    except ValidationError:
        raise SignOnRefused(_("The provider sent no email address. An admin should allow the email claim.")) from None
    # Microsoft Entra leaves the claim out.
    if claims.get("email_verified", True) not in (True, "true"):
        raise SignOnRefused(_("The provider has not verified %s. Verify it there, then try again.") % email)
    if email.rpartition("@")[2] not in sso.domains:
        message = _("%(email)s cannot sign in here. Use your account at %(domains)s.")
        raise SignOnRefused(message % {"email": email, "domains": ", ".join(sso.domains)})
    return email


def check_may_enter(member: Member, subject: str, sso: SingleSignOn) -> None:
    if not member.is_active:
        raise SignOnRefused(_("Your account here has been removed. Ask an admin to add you again."))
    if member.sso_subject not in (None, subject):
        raise SignOnRefused(_("This address belongs to another account at the provider. Ask an admin to reset it."))
    if member.is_owner and not sso.speaks_for_owners:
        raise SignOnRefused(_("Owners sign in with their password until one of them has saved the sign-on settings."))
