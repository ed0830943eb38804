"""What admins do to members. Each verb that returns a link does so only where mail is off."""

from collections.abc import Sequence
from uuid import UUID

from django.contrib.auth.hashers import make_password
from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import Q, QuerySet
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _

from accounts import audit
from accounts.credentials import address_confirmed, confirm_address, end_access, let_in, lock
from accounts.models import AuditEntry, Link, Member, Role
from accounts.profile import rename
from accounts.roles import require_admin, require_authority, roles_given_by
from billing import limits
from retrieval import cascade
from tenants.problems import Conflict
from tutor.people.models import Invitation
from tutor.people.outcomes import Outcome, Result
from tutor.people.rosters import Person

RANKS = [Role.LEARNER, Role.INSTRUCTOR, Role.ADMIN, Role.OWNER]


class LastOwner(Conflict):
    code = "last_owner"


def matching(words: str, prefix: str = "") -> Q:
    return Q(**{f"{prefix}name__icontains": words}) | Q(**{f"{prefix}email__icontains": words})


def find_members(*, by: Member, q: str = "", role: str = "", removed: bool = False) -> QuerySet[Member]:
    require_admin(by)
    members = Member.objects.filter(matching(q), is_active=not removed)
    return members.filter(role=role) if role else members


def member_seen_by(admin: Member, member_id: UUID) -> Member:
    require_admin(admin)
    return get_object_or_404(Member, id=member_id)


def require_may_give(role: str, by: Member) -> None:
    if role not in roles_given_by(by):
        raise PermissionDenied(_("Only an owner can make someone an owner."))


@transaction.atomic
def add_members(people: Sequence[Person], role: str, *, by: Member) -> list[Outcome]:
    """Make accounts, or restore removed ones. A present member is left as they are."""
    require_admin(lock(by))
    for given in {person.role or role for person in people}:
        require_may_give(given, by)
    known = Member.objects.in_bulk([person.email for person in people], field_name="email")
    coming = [person for person in people if person.email not in known or not known[person.email].is_active]
    roles = [person.role or role for person in coming]
    limits.check_learners(roles.count(Role.LEARNER))
    limits.check_instructors(roles.count(Role.INSTRUCTOR))
    added = {person.email: account_for(person, role, known.get(person.email)) for person in coming}
    fields = ["name", "role", "is_active", "email_confirmed"]
    Member.objects.bulk_create(added.values(), update_conflicts=True, unique_fields=["id"], update_fields=fields)
    AuditEntry.objects.bulk_create(
        audit.entry("member.added", by=by, target=new, role=new.role) for new in added.values()
    )
    address_confirmed.send(Member, members=added.values())
    links = let_in(list(added.values()), by=by)
    return [
        Outcome(person.email, Result.ADDED, added[person.email], links.get(added[person.email]))
        if person.email in added
        else Outcome(person.email, Result.ALREADY_THERE, known[person.email])
        for person in people
    ]


def account_for(person: Person, role: str, removed: Member | None) -> Member:
    """It counts as confirmed, since the only way into it is a link for the mailbox or an admin."""
    member = removed or Member(email=person.email, password=make_password(None))
    member.name, member.role = person.name or member.name, person.role or role
    member.is_active = member.email_confirmed = True
    return member


def change_role(member: Member, role: str, *, by: Member) -> str | None:
    """Where someone else may hold the account, a promotion starts it afresh with a new link."""
    require_may_give(role, by)
    if not member.is_active:
        raise Conflict(_("This member has been removed. Add them again first."))
    if role == member.role:
        return None
    if role in (Role.OWNER, Role.ADMIN) and not member.email:
        raise Conflict(_("An admin or owner needs an email address, and this member has none."))
    if role == Role.LEARNER:
        limits.check_learners()
    elif role == Role.INSTRUCTOR:
        limits.check_instructors()
    keep_an_owner(member)
    was, member.role = member.role, role
    member.save(update_fields=["role"])
    Link.objects.filter(made_by=member).delete()
    audit.record("member.role_changed", by=by, target=member, was=was, role=role)
    # Any admin could have got into the account of someone who was not yet an owner, and so could an LMS.
    if role == Role.OWNER or (role == Role.ADMIN and member.opened_by_lms):
        end_access(member)
    elif member.email_confirmed or not member.email or RANKS.index(Role(role)) < RANKS.index(Role(was)):
        return None
    confirm_address(member)
    return let_in([member], by=by).get(member)


@transaction.atomic
def change_member(member: Member, *, by: Member, name: str | None = None, role: str | None = None) -> str | None:
    require_authority(lock(by), over=lock(member))
    if name is not None:
        rename(member, name, by=by)
    return change_role(member, role, by=by) if role else None


@transaction.atomic
def remove_member(member: Member, *, by: Member) -> None:
    """Their sign-ins, keys, links and seats end at once. The account stays, closed, with what they wrote."""
    require_authority(lock(by), over=lock(member))
    if not member.is_active:
        return
    keep_an_owner(member)
    audit.record("member.removed", by=by, target=member, role=member.role)
    member.is_active, member.role = False, Role.LEARNER
    member.save(update_fields=["is_active", "role"])
    end_access(member)
    cascade.delete(member.enrolments.all())
    Link.objects.filter(made_by=member).delete()
    Invitation.objects.filter(Q(email=member.email) | Q(invited_by=member), accepted_by=None).delete()


def keep_an_owner(leaving: Member) -> None:
    if leaving.is_owner and not Member.objects.filter(role=Role.OWNER, is_active=True).exclude(id=leaving.id).exists():
        raise LastOwner(_("This is the only owner. Make someone else an owner first."))
