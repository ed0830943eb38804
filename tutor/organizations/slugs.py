"""An organization's slug is its subdomain, and the prefix of its API keys."""

import re

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _

from tenants.models import Organization

SHAPE = re.compile(r"[a-z0-9]+(-[a-z0-9]+)*")
MAX_LENGTH = 40
# Hosts that people would take for the operator's own, or that mail programs and browsers look up unasked.
RESERVED = re.compile(
    "accounts?|admin|api|app|assets|auth|autoconfig|autodiscover|billing|cdn|coursetutor|docs|ftp|help|imap|localhost"
    "|login|mail|mtasts|ns1|ns2|operator|pay|public|root|security|signin|signup|smtp|sso|static|status|support|wpad|www"
)
LOOK_ALIKES = {"0": "o", "1": "l", "i": "l", "rn": "m", "vv": "w"}


def outline(slug: str) -> str:
    """Equal for names that a hurried reader would confuse."""
    slug = re.sub(r"(?<=[a-z])-(?=[a-z])", "", slug)
    for written, read in LOOK_ALIKES.items():
        slug = slug.replace(written, read)
    return slug


def validate_slug(slug: str) -> None:
    if not SHAPE.fullmatch(slug) or len(slug) > MAX_LENGTH:
        message = _("A subdomain has up to 40 lower-case letters (a to z) and digits, with single hyphens between.")
        raise ValidationError(message, code="invalid")
    if re.fullmatch(outline(RESERVED.pattern), outline(slug)):
        raise ValidationError(_("“%s” is reserved. Choose another subdomain.") % slug, code="reserved")
    for taken in Organization.objects.values_list("slug", flat=True):
        if taken == slug:
            raise ValidationError(_("“%s” is taken. Choose another subdomain.") % slug, code="taken")
        if outline(taken) == outline(slug):
            message = _("“%s” looks too much like a subdomain in use. Choose another.")
            raise ValidationError(message % slug, code="taken")
