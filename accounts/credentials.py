"""Giving and taking away the means to act as a member."""

from collections.abc import Sequence
from datetime import timedelta

from allauth.mfa.models import Authenticator
from django.conf import settings
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.dispatch import Signal
from django.template.loader import render_to_string
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts import audit
from accounts.links import make_links, use_up
from accounts.mail import announce_mail, send_mail
from accounts.models import Link, Member
from accounts.roles import require_authority
from accounts.sso import password_users
from tenants.context import current_organization
from tenants.locks import wait_for_turn
from tenants.problems import Conflict

OWN_RESET_LIFETIME = timedelta(hours=2)
ADMIN_LINK_LIFETIME = timedelta(days=7)

# Both are sent inside the transaction.
address_confirmed = Signal()  # With `members`.
access_ended = Signal()  # With `member`.


def take_turns() -> None:
    """Changes to an organization's people run one at a time, so each checks rights against the one before."""
    wait_for_turn("people", current_organization().id)


def lock(member: Member) -> Member:
    """Read the member afresh, and hold off other changes to them until the transaction ends."""
    take_turns()
    member.refresh_from_db()
    return member


def require_still_signed_in(member: Member) -> None:
    """Before making a credential: a request in flight while its sender's access ends must not leave them a new one."""
    take_turns()
    if not Member.objects.filter(id=member.id, password=member.password).exists():
        raise PermissionDenied(_("You have been signed out. Sign in again."))


def end_access(member: Member) -> None:
    """End every session, key, link and second factor, so that whoever held the account no longer does."""
    # Sessions are tied to the password's hash, and an unusable one is new each time.
    member.set_unusable_password()
    member.sso_subject, member.opened_by_lms = None, False
    member.save(update_fields=["password", "sso_subject", "opened_by_lms"])
    member.api_keys.filter(revoked_at=None).update(revoked_at=timezone.now())
    member.links.all().delete()
    Authenticator.objects.filter(user=member).delete()
    access_ended.send(Member, member=member)


def confirm_address(member: Member) -> None:
    """The address's owner is taking the account. Someone else may have held it until now."""
    if not member.email_confirmed:
        end_access(member)
        member.email_confirmed = True
        member.save(update_fields=["email_confirmed"])
        address_confirmed.send(Member, members=[member])


def store_password(member: Member, password: str) -> None:
    member.set_password(password)
    member.save(update_fields=["password"])
    member.links.all().delete()


@transaction.atomic
def set_password_by(link: Link, password: str) -> Member:
    """Only the mailbox and admins ever see such a link, so using it confirms the address."""
    lock(link.member)
    member = use_up(link)
    confirm_address(member)
    store_password(member, password)
    audit.record("member.password_reset", by=member, target=member)
    return member


def let_in(members: Sequence[Member], *, by: Member | None) -> dict[Member, str]:
    """Mail each their way in. Where mail is off, return the links for the admin to pass on."""
    organization, with_password = current_organization(), password_users(members)
    if by:
        announce_mail(len(members))
        Link.objects.filter(member__in=members, purpose=Link.Purpose.SET_PASSWORD).delete()
    links = make_links(
        with_password, Link.Purpose.SET_PASSWORD, ADMIN_LINK_LIFETIME if by else OWN_RESET_LIFETIME, by=by
    )
    if not settings.EMAIL_ENABLED:
        return links
    context = {"by": by, "organization": organization, "start": organization.url}
    for member in members:
        body = render_to_string("accounts/password_mail.txt", context | {"link": links.get(member)})
        send_mail(member.email or "", _("Your account at %s") % organization.name, body)
    return {}


def request_reset(email: str) -> None:
    """Says nothing of whether there is such a member."""
    member = Member.objects.filter(email=email.lower(), is_active=True).first()
    if member and settings.EMAIL_ENABLED:
        let_in([member], by=None)


@transaction.atomic
def reset_sign_in(member: Member, *, by: Member, everything: bool = False) -> str | None:
    """A link to choose a new password. With `everything`, all that the account has now stops working at once."""
    require_authority(lock(by), over=lock(member))
    if member == by:
        raise PermissionDenied(_("Change your own password on your account page."))
    if not member.email or not member.is_active:
        raise Conflict(_("This member has no email address to sign in with, or has been removed."))
    if everything:
        end_access(member)
    audit.record("member.access_reset" if everything else "member.link_made", by=by, target=member)
    return let_in([member], by=by).get(member)
