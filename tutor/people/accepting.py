"""What opening an invitation's link can do."""

from collections.abc import Collection
from typing import Any

from django.db import transaction
from django.db.models import OuterRef, Subquery

from accounts import audit
from accounts.credentials import address_confirmed, confirm_address, lock, store_password, take_turns
from accounts.encryption import digest
from accounts.links import DeadLink
from accounts.models import Member
from billing.limits import check_learners
from tutor.people.enrolments import grant_in_courses, require_open
from tutor.people.invitations import offered_by
from tutor.people.models import Invitation
from tutor.people.removals import require_not_removed


def live_invitation(token: str) -> Invitation:
    if found := Invitation.objects.live().select_related("course", "invited_by").filter(digest=digest(token)).first():
        require_open(found.course)
        if found.join_link_id:  # They asked for this one themselves.
            require_not_removed(found.course, email=found.email)
        return found
    raise DeadLink


def holder_of(invitation: Invitation) -> Member | None:
    return Member.objects.filter(email=invitation.email).first()


def may_choose_password(invitation: Invitation, holder: Member | None) -> bool:
    """For a new account, or to take an unconfirmed one back. Any other holder has to sign in."""
    return not holder or (holder.is_active and invitation.proves_address and not holder.email_confirmed)


def new_learner(email: str | None, name: str, *, confirmed: bool) -> Member:
    """Call `take_turns` first."""
    check_learners()
    member = Member.objects.create(email=email, name=name, email_confirmed=confirmed)
    audit.record("member.joined", by=member, target=member)
    if confirmed:
        address_confirmed.send(Member, members=[member])
    return member


@transaction.atomic
def accept_with_password(token: str, name: str, password: str) -> Member:
    take_turns()
    invitation = live_invitation(token)
    member = holder_of(invitation)
    if not may_choose_password(invitation, member):
        raise DeadLink
    if member:
        confirm_address(lock(member))
        member.name = name
        member.save(update_fields=["name"])
    else:
        member = new_learner(invitation.email, name, confirmed=invitation.proves_address)
    store_password(member, password)
    take_seats([invitation], [member])
    return member


@transaction.atomic
def accept_as(member: Member, token: str) -> None:
    take_turns()
    invitation = live_invitation(token)
    if invitation.email != member.email:
        raise DeadLink
    take_seats([invitation], [member])


def take_seats(invitations: Collection[Invitation], members: Collection[Member]) -> None:
    """Each goes to the member who has its address."""
    holders = {member.email: member for member in members}
    grant_in_courses({(each.course_id, holders[each.email]): offered_by(each) for each in invitations})
    holder = Member.objects.filter(email=OuterRef("email")).values("id")
    Invitation.objects.filter(id__in=[each.id for each in invitations]).update(accepted_by=Subquery(holder))


def take_up_invitations(members: Collection[Member], **kwargs: Any) -> None:
    """Once an account is known to be its address's, it gets every seat that staff have offered that address."""
    take_turns()
    addresses = [member.email for member in members]
    if offers := Invitation.objects.live().filter(email__in=addresses, join_link=None, course__archived_at=None):
        take_seats(offers, members)
