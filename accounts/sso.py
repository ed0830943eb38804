"""An organization's OpenID provider, as its admins set it up."""

import re
from collections.abc import Sequence
from typing import Any

import requests
from django.contrib.sessions.models import Session
from django.core.exceptions import ValidationError
from django.core.validators import URLValidator, validate_domain_name
from django.db import transaction
from django.utils.translation import gettext as _

from accounts import audit
from accounts.links import address_of
from accounts.models import Member, SingleSignOn
from accounts.outbound import AddressRefused, guarded_session
from accounts.roles import require_admin
from accounts.sessions import sessions_of

PROVIDER_ID = "sso"
ONLY_ROW = 1
BASIC = "client_secret_basic"
DISCOVERY_PATH = "/.well-known/openid-configuration"
ENDPOINTS = ("authorization_endpoint", "token_endpoint", "userinfo_endpoint", "jwks_uri")


def current_sso() -> SingleSignOn | None:
    return SingleSignOn.objects.first()


def sso_is_required() -> bool:
    return SingleSignOn.objects.filter(required=True).exists()


def password_users(members: Sequence[Member]) -> Sequence[Member]:
    """Owners always keep their passwords, so that a broken provider locks nobody out for good."""
    return [member for member in members if member.is_owner] if sso_is_required() else members


def must_use_sso(member: Member) -> bool:
    return not password_users([member])


def redirect_address() -> str:
    return address_of("openid_connect_callback")


def discovery_address(issuer: str) -> str:
    return issuer.rstrip("/").removesuffix(DISCOVERY_PATH).rstrip("/") + DISCOVERY_PATH


def discover(typed: str) -> tuple[str, str]:
    """The issuer's exact name, and how it takes the client secret, from the document that it publishes."""
    address = discovery_address(typed)
    try:
        with guarded_session() as session:
            reply = session.get(address)
        reply.raise_for_status()
        document = reply.json()
        issuer = str(document["issuer"])
        # Basic is the standard's default, and what a client is registered with unless someone chose otherwise.
        basic = BASIC in document.get("token_endpoint_auth_methods_supported", [BASIC])
        for endpoint in ENDPOINTS:
            URLValidator(["http", "https"])(document[endpoint])
    except AddressRefused as refusal:
        raise ValidationError({"issuer": str(refusal)}) from None
    except (requests.RequestException, ValueError, LookupError, TypeError, ValidationError):
        message = _("No OpenID configuration could be read at %s. Copy the issuer from your provider.")
        raise ValidationError({"issuer": message % address}) from None
    if discovery_address(issuer) != address:
        message = _("This provider calls itself “%s”. Enter the issuer of your own directory.")
        raise ValidationError({"issuer": message % issuer[:200]})
    return issuer, BASIC if basic else "client_secret_post"


def clean_domains(typed: list[str]) -> list[str]:
    domains = sorted({word.lstrip("@").rstrip(".").lower() for word in re.split(r"[\s,;]+", " ".join(typed)) if word})
    for domain in domains or [""]:
        try:
            validate_domain_name(domain)
        except ValidationError:
            raise ValidationError({"domains": _("“%s” is not a domain such as school.edu.") % domain}) from None
    return domains


def require_plain(**pasted: str) -> None:
    """OAuth allows only printable ASCII in these. Text copied from a mail or a chat can hide other characters."""
    for name, text in pasted.items():
        if odd := re.search(r"[^ -~]", text):
            message = _("This holds the character U+%04X, which cannot be part of it and may not show. Type it again.")
            raise ValidationError({name: message % ord(odd[0])})


def configure_sso(*, by: Member, issuer: str, domains: list[str], client_secret: str = "", **rest: Any) -> SingleSignOn:
    """`rest` are the other fields of SingleSignOn. An empty secret keeps the stored one."""
    require_admin(by)
    require_plain(client_id=rest["client_id"], client_secret=client_secret)
    domains = clean_domains(domains)
    issuer, rest["token_auth_method"] = discover(issuer)
    with transaction.atomic():
        old = SingleSignOn.objects.select_for_update().first()
        new = SingleSignOn(id=ONLY_ROW, issuer=issuer, domains=domains, client_secret=client_secret, **rest)
        same_client = bool(old and (old.issuer, old.client_id) == (new.issuer, new.client_id))
        if old and same_client:
            new.client_secret = client_secret or old.client_secret
            new.speaks_for_owners = old.speaks_for_owners and set(domains) <= set(old.domains)
        if not new.client_secret:
            # The stored one must not be sent to another provider.
            raise ValidationError({"client_secret": _("Enter the secret that goes with this issuer and client ID.")})
        new.speaks_for_owners |= by.is_owner
        new.save()
        if not same_client:
            forget_subjects()
        if new.required and not (old and old.required):
            sign_out_all_but(by)
        audit.record(
            "sso.changed", by=by, issuer=issuer, domains=domains, required=new.required, admit_new=new.admit_new
        )
    return new


@transaction.atomic
def remove_sso(*, by: Member) -> None:
    require_admin(by)
    SingleSignOn.objects.all().delete()
    forget_subjects()
    audit.record("sso.removed", by=by)


def forget_subjects() -> None:
    Member.objects.exclude(sso_subject=None).update(sso_subject=None)


def sign_out_all_but(member: Member) -> None:
    Session.objects.exclude(pk__in=sessions_of([member.pk])).delete()
