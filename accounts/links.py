"""One-time links into an account. They expire, and are stored hashed."""

import secrets
from collections.abc import Sequence
from datetime import datetime, timedelta

from django.conf import settings
from django.core.exceptions import ValidationError
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts.encryption import digest
from accounts.models import Link, Member
from accounts.nightly import schedule_nightly
from tenants.context import current_organization
from tenants.problems import Problem

SIGN_IN_LIFETIME = timedelta(days=1)
LONGEST_EXPIRY = timedelta(days=3653)


class DeadLink(Problem):
    status = 410
    code = "link_expired"

    def __init__(self) -> None:
        super().__init__(_("This link has been used, has expired or was withdrawn. Sign in, or ask for a new one."))


def check_expiry(expires_at: datetime | None) -> None:
    if expires_at and not timezone.now() < expires_at < timezone.now() + LONGEST_EXPIRY:
        raise ValidationError({"expires_at": _("Choose a time within the next ten years, or none.")})


def new_token() -> str:
    # Letters and digits only: mail programs cut a link short at trailing punctuation.
    return secrets.token_hex(24)


def address_of(view: str, *args: object) -> str:
    """A page on the organization's own host, whichever host is being served."""
    return current_organization().url + reverse(view, urlconf=settings.ROOT_URLCONF, args=args)


def stem_of(view: str) -> str:
    """The address of a page whose path ends in a token, without the token."""
    return address_of(view, "-").removesuffix("-")


def make_links(
    members: Sequence[Member], purpose: Link.Purpose, lifetime: timedelta, *, by: Member | None = None
) -> dict[Member, str]:
    tokens, now, stem = {member: new_token() for member in members}, timezone.now(), stem_of(f"{purpose}_link")
    schedule_nightly(purge_links)
    Link.objects.bulk_create(
        Link(member=member, purpose=purpose, digest=digest(token), made_by=by, expires_at=now + lifetime)
        for member, token in tokens.items()
    )
    return {member: stem + token for member, token in tokens.items()}


def sign_in_link(member: Member) -> str:
    """Call it inside the member's organization."""
    return make_links([member], Link.Purpose.SIGN_IN, SIGN_IN_LIFETIME)[member]


def live_link(token: str, purpose: Link.Purpose) -> Link:
    live = Link.objects.filter(purpose=purpose, expires_at__gt=timezone.now(), member__is_active=True)
    if link := live.select_related("member").filter(digest=digest(token)).first():
        return link
    raise DeadLink


def use_up(link: Link) -> Member:
    """Of two requests that hold the same link, one gets the member."""
    deleted, _kinds = Link.objects.filter(id=link.id).delete()
    if not deleted:
        raise DeadLink
    return link.member


def purge_links() -> None:
    Link.objects.filter(expires_at__lte=timezone.now()).delete()
    if Link.objects.exists():
        schedule_nightly(purge_links)
