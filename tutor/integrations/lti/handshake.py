"""The three steps of a launch: the LMS announces it, posts a signed token, and the browser redeems a ticket.

The token arrives in a cross-site POST, which carries none of our cookies. So the POST only earns a ticket, and the
GET that follows must show both that ticket and the cookie that the first step left.
"""

import json
from collections.abc import Mapping
from dataclasses import asdict
from datetime import timedelta
from typing import Any
from urllib.parse import urlencode

from django.core import signing
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts.encryption import digest
from accounts.links import address_of, new_token
from accounts.nightly import schedule_nightly
from tutor.integrations.lti.claims import Visitor, identifier, lms_course_in, one_line, verified_claims, visitor_in
from tutor.integrations.lti.platforms import platforms_called
from tutor.integrations.lti.problems import LaunchRefused, StartAgain
from tutor.integrations.models import Launch, Platform

LIFETIME = timedelta(minutes=15)


def announced_platform(announcement: Mapping[str, Any]) -> Platform:
    issuer, client_id = identifier(announcement.get("iss")), identifier(announcement.get("client_id"))
    if not issuer or not announcement.get("login_hint"):
        raise LaunchRefused(_("This address is for your LMS to call. Open the tutor from your course there."))
    named = platforms_called(issuer)
    match list(named.filter(client_id=client_id) if client_id else named):
        case [platform]:
            return platform
        case []:
            message = _("%(issuer)s is not registered here with the client ID “%(client)s”. Ask an admin to add it.")
            raise LaunchRefused(message % {"issuer": issuer, "client": client_id})
    raise LaunchRefused(_("This LMS is registered more than once, and did not send a client ID to tell which."))


def authentication_address(platform: Platform, announcement: Mapping[str, Any], nonce: str) -> str:
    query = {
        "scope": "openid",
        "response_type": "id_token",
        "response_mode": "form_post",
        "prompt": "none",
        "client_id": platform.client_id,
        "redirect_uri": address_of("lti:launch"),
        "state": signing.dumps([str(platform.id), nonce], salt=__name__),
        "nonce": nonce,
        **{hint: announcement[hint] for hint in ("login_hint", "lti_message_hint") if hint in announcement},
    }
    return platform.auth_url + ("&" if "?" in platform.auth_url else "?") + urlencode(query)


def ticket_for(reply: Mapping[str, Any]) -> str:
    if "error" in reply:
        raise StartAgain(_("The LMS refused: %s.") % one_line(reply.get("error_description") or reply["error"]))
    try:
        platform_id, nonce = signing.loads(reply.get("state", ""), salt=__name__, max_age=LIFETIME)
        platform = Platform.objects.get(id=platform_id)
    except signing.SignatureExpired:
        raise StartAgain(_("This launch has expired.")) from None
    except (signing.BadSignature, Platform.DoesNotExist):
        raise StartAgain(_("This launch was not started at this organization's tutor.")) from None
    claims, ticket = verified_claims(platform, reply.get("id_token", ""), nonce), new_token()
    fields = {
        "visitor": json.dumps(asdict(visitor_in(claims))),
        "lms_course": lms_course_in(claims, platform),
        "ticket_digest": digest(ticket),
        "expires_at": timezone.now() + LIFETIME,
    }
    if not Launch.objects.get_or_create(nonce=nonce, defaults=fields)[1]:
        raise already_used()
    schedule_nightly(purge_launches)
    return ticket


def waiting_launch(ticket: str) -> Launch:
    live = Launch.objects.filter(ticket_digest=digest(ticket), expires_at__gt=timezone.now())
    if not (launch := live.select_related("lms_course__platform", "lms_course__course").first()):
        raise StartAgain(_("This launch has expired."))
    if not launch.visitor:
        raise already_used()
    return launch


def visitor_of(launch: Launch) -> Visitor:
    return Visitor(**json.loads(launch.visitor))


def use_up(launch: Launch) -> None:
    if not Launch.objects.filter(nonce=launch.nonce, visitor__isnull=False).update(visitor=None):
        raise already_used()


def already_used() -> StartAgain:
    return StartAgain(_("This launch has already been used."))


def purge_launches() -> None:
    Launch.objects.filter(expires_at__lt=timezone.now()).delete()
    if Launch.objects.exists():
        schedule_nightly(purge_launches)
