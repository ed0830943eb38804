"""Checking an LMS's signed token, and reading what we need from it."""

from dataclasses import dataclass
from typing import Any

import jwt
from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from accounts.encryption import digest
from tutor.integrations.lti.keys import ALGORITHM, signing_key
from tutor.integrations.lti.problems import LaunchRefused, StartAgain
from tutor.integrations.lti.roles import course_role
from tutor.integrations.models import LmsCourse, Platform, spellings_of
from tutor.people.rosters import address_from
from tutor.site.fields import CONTROLS

LTI = "https://purl.imsglobal.org/spec/lti/claim/"
CLOCK_SKEW_SECONDS = 60
LONGEST_ID = 255

Claims = dict[str, Any]


@dataclass(frozen=True)
class Visitor:
    """Who the LMS says is coming, and as what."""

    subject_digest: str
    role: str
    name: str
    email: str | None


def verified_claims(platform: Platform, token: str, nonce: str) -> Claims:
    claims = decoded(platform, token)
    audiences = claims["aud"] if isinstance(claims["aud"], list) else [claims["aud"]]
    if claims.get("azp", platform.client_id if len(audiences) == 1 else None) != platform.client_id:
        raise meant_for_another()
    if claims["nonce"] != nonce:
        raise StartAgain(_("This launch does not answer the request that was made for it."))
    if (deployment := identifier(claims.get(f"{LTI}deployment_id"))) not in platform.deployment_ids:
        message = _("The deployment “%s” is not approved for this organization. An admin can add it in Settings, LMS.")
        raise LaunchRefused(message % deployment)
    if (claims.get(f"{LTI}version"), claims.get(f"{LTI}message_type")) != ("1.3.0", "LtiResourceLinkRequest"):
        raise LaunchRefused(_("The tutor opens from a plain LTI 1.3 link. Turn off deep linking for it in the LMS."))
    return claims


def decoded(platform: Platform, token: str) -> Claims:
    try:
        if not (key := signing_key(platform, jwt.get_unverified_header(token).get("kid"))):
            raise jwt.InvalidSignatureError
        return jwt.decode(
            token,
            key,
            algorithms=[ALGORITHM],
            audience=platform.client_id,
            issuer=spellings_of(platform.issuer),
            leeway=CLOCK_SKEW_SECONDS,
            options={"require": ["exp", "iat", "nonce"]},
        )
    except jwt.ExpiredSignatureError:
        raise StartAgain(_("This launch has expired.")) from None
    except jwt.ImmatureSignatureError:
        raise LaunchRefused(_("This launch is dated in the future. An admin should check the LMS's clock.")) from None
    except (jwt.InvalidAudienceError, jwt.InvalidIssuerError):
        raise meant_for_another() from None
    except jwt.MissingRequiredClaimError as error:
        raise LaunchRefused(_("The LMS left “%s” out of this launch.") % error.claim) from None
    except jwt.PyJWTError:
        message = _("This launch is not signed by the LMS that is registered here. An admin should check its key set.")
        raise LaunchRefused(message) from None


def meant_for_another() -> LaunchRefused:
    return LaunchRefused(_("This launch is for another issuer or client ID. An admin should check the registration."))


def visitor_in(claims: Claims) -> Visitor:
    if not (subject := identifier(claims.get("sub"))):
        raise LaunchRefused(_("The LMS did not say who you are. Sign in to it, then open the tutor again."))
    roles = claims.get(f"{LTI}roles")
    if not (role := course_role(map(str, roles) if isinstance(roles, list) else ())):
        raise LaunchRefused(_("The LMS gives you no role in this course. Ask to be enrolled there first."))
    name = one_line(claims.get("name")) or one_line(
        f"{claims.get('given_name') or ''} {claims.get('family_name') or ''}"
    )
    try:
        email = address_from(one_line(claims.get("email")))
    except ValidationError:
        email = None
    return Visitor(digest(subject), role, name, email)


def lms_course_in(claims: Claims, platform: Platform) -> LmsCourse:
    context = claims.get(f"{LTI}context")
    if not isinstance(context, dict) or not (context_id := identifier(context.get("id"))):
        raise LaunchRefused(_("The tutor opens from inside a course, and this link is outside any."))
    title = one_line(context.get("title")) or one_line(context.get("label")) or one_line(context_id)
    deployment = identifier(claims[f"{LTI}deployment_id"])
    return platform.courses.update_or_create(
        deployment_id=deployment, context_id=context_id, defaults={"title": title}
    )[0]


def identifier(claim: object) -> str:
    """Empty unless it can be used exactly as sent."""
    text = str(claim) if isinstance(claim, str | int) else ""
    return text if text.isprintable() and len(text) <= LONGEST_ID else ""


def one_line(claim: object) -> str:
    return " ".join(CONTROLS.sub(" ", str(claim or "")).split())[:200]
