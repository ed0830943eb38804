"""Which account a launch opens. The LMS's id for the person decides; an email address never does."""

from typing import Any

from django.utils.translation import gettext as _

from accounts import audit
from accounts.models import Member
from tutor.integrations.lti.claims import Visitor
from tutor.integrations.lti.problems import LaunchRefused
from tutor.integrations.models import Identity, Platform
from tutor.people.accepting import new_learner


def known_member(platform: Platform, visitor: Visitor) -> Member | None:
    identity = platform.identities.select_related("member").filter(subject_digest=visitor.subject_digest).first()
    if identity and not identity.member.is_active:
        raise LaunchRefused(_("Your account here has been removed. Ask an admin to let you in again."))
    return identity.member if identity and not identity.barred and not identity.member.is_admin else None


def namesake_of(platform: Platform, visitor: Visitor) -> Member | None:
    """The account that has the visitor's address, and so may be theirs."""
    taken = platform.identities.filter(barred=False).values("member")
    return Member.objects.filter(email=visitor.email or "", is_active=True).exclude(id__in=taken).first()


def may_connect(platform: Platform, visitor: Visitor, signed_in: object) -> bool:
    """Someone else may have stayed signed in on this computer, so the addresses must agree too."""
    namesake = namesake_of(platform, visitor)
    return bool(namesake and namesake == signed_in and not namesake.is_admin)


def member_for(platform: Platform, visitor: Visitor, *, connect_to: Member | None = None) -> Member:
    """Call `take_turns` first."""
    if member := known_member(platform, visitor):
        if visitor.name and not member.name:  # An LMS may share names only once its admin has allowed that.
            member.name = visitor.name
            member.save(update_fields=["name"])
        return member
    if connect_to and not may_connect(platform, visitor, connect_to):
        raise LaunchRefused(_("The account that you are signed in to cannot be connected to this LMS."))
    member = connect_to or new_account(visitor)
    Member.objects.filter(id=member.id).update(opened_by_lms=True)
    platform.identities.update_or_create(
        subject_digest=visitor.subject_digest, defaults={"member": member, "barred": False}
    )
    audit.record("member.lms_linked", by=member, target=member, issuer=platform.issuer)
    return member


def new_account(visitor: Visitor) -> Member:
    """Many an LMS lets people edit their address, so it stays unconfirmed, and is left out if an account has it."""
    is_free = not Member.objects.filter(email=visitor.email or "").exists()
    return new_learner(visitor.email if is_free else None, visitor.name, confirmed=False)


def end_identities(member: Member, **kwargs: Any) -> None:
    identities = Identity.objects.filter(member=member)
    if member.is_active:
        identities.delete()
    else:
        identities.update(barred=True)
