"""Erasing what is stored about one member."""

from django.db import transaction
from django.db.models import Q

from accounts import audit
from accounts.credentials import end_access, lock
from accounts.models import IdempotentCall, Member
from accounts.roles import require_authority
from retrieval import cascade
from tutor.people.members import keep_an_owner
from tutor.people.models import Invitation
from tutor.privacy.inventory import history_of


@transaction.atomic
def erase_history(member: Member) -> None:
    """Their account and courses stay, and so does the count of questions that they have used."""
    for rows in [*history_of(member), IdempotentCall.objects.filter(member=member)]:
        cascade.delete(rows)
    audit.record("member.history_erased", by=member, target=member)


@transaction.atomic
def erase_member(member: Member, *, by: Member) -> None:
    """The audit log and the usage ledger keep their id, which then leads to nobody."""
    lock(member)
    if member != by:
        require_authority(lock(by), over=member)
    keep_an_owner(member)
    audit.record("member.erased", by=by, target=member, role=member.role)
    end_access(member)
    invitations = Q(invited_by=member, accepted_by=None)
    # Anyone can claim an address. They must not be able to withdraw what its owner has been offered.
    if member.email_confirmed or member != by:
        invitations |= Q(email=member.email)
    Invitation.objects.filter(invitations).delete()
    cascade.delete(Member.objects.filter(id=member.id))
    audit.forget_addresses(member.id)
