"""Inviting addresses into a course.

Rights go straight to an account only if it is known to be the address's. Otherwise they wait behind a link that
gives this one seat and signs in to no existing account.
"""

from collections.abc import Sequence
from datetime import timedelta
from uuid import UUID

from django.conf import settings
from django.db import transaction
from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from django.template.loader import render_to_string
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts import audit
from accounts.credentials import take_turns
from accounts.encryption import digest
from accounts.links import new_token, stem_of
from accounts.mail import announce_mail, send_mail
from accounts.models import AuditEntry, Member
from accounts.nightly import schedule_nightly
from billing.limits import check_learners, require_active
from tenants.context import current_organization
from tutor.courses.access import Seat
from tutor.courses.groups import create_groups
from tutor.courses.models import Course
from tutor.people.enrolments import Rights, find_enrolments, grant, require_open, rights_of, vouched_for_in
from tutor.people.models import Invitation
from tutor.people.outcomes import Outcome, Result
from tutor.people.rosters import Person

LIFETIME = timedelta(days=14)
# Staff see an expired invitation for this long, and can send it again.
KEPT_EXPIRED = timedelta(days=30)


def waiting_in(course: Course) -> QuerySet[Invitation]:
    return Invitation.objects.waiting().filter(course=course, join_link=None)


def invitation_in(seat: Seat, invitation_id: UUID) -> Invitation:
    return get_object_or_404(waiting_in(seat.course), id=invitation_id)


def offered_by(invitation: Invitation) -> Rights:
    return Rights(invitation.role, frozenset(invitation.group_ids))


@transaction.atomic
def invite(seat: Seat, people: Sequence[Person], role: str) -> list[Outcome]:
    """A list only adds, to seats and to invitations. Sent again it changes nothing, and its links keep working."""
    take_turns()
    course = seat.course
    require_open(course)
    known = Member.objects.in_bulk([person.email for person in people], field_name="email")
    check_learners(len(people) - len(known))
    groups = groups_named(seat, [name for person in people for name in person.groups])
    enrolled = find_enrolments(course).filter(member__in=known.values())
    seated = {enrolment.member: rights_of(enrolment) for enrolment in enrolled}
    vouched = vouched_for_in(course) & {member.id for member in seated}
    offered = {found.email: offered_by(found) for found in waiting_in(course) if not found.is_expired}
    results, granted, invitations = {}, {}, []
    for person in people:
        member = known.get(person.email)
        rights = Rights(person.role or role, frozenset(groups[name.casefold()] for name in person.groups))
        if member and not member.is_active:
            results[person.email] = Result.REMOVED_EARLIER
        elif member in seated and seated[member].include(rights):
            results[person.email] = Result.ALREADY_THERE
        elif member and (member.email_confirmed or member.id in vouched):
            results[person.email], granted[member] = Result.ADDED, rights
        elif person.email in offered and offered[person.email].include(rights):
            results[person.email] = Result.ALREADY_INVITED
        else:
            rights |= offered.get(person.email, rights)
            results[person.email] = Result.INVITED
            invitations.append(
                Invitation(email=person.email, name=person.name, role=rights.role, group_ids=list(rights.group_ids))
            )
    grant(course, granted, by=seat.member)
    tell_added(seat, [member for member in granted if member not in seated])
    links = send(seat, invitations)
    present = (Result.ADDED, Result.ALREADY_THERE)
    return [
        Outcome(email, result, known[email] if result in present else None, links.get(email))
        for email, result in results.items()
    ]


def groups_named(seat: Seat, names: Sequence[str]) -> dict[str, UUID]:
    """By folded name. Missing groups are made."""
    groups = {group.name.casefold(): group.id for group in seat.course.groups.all()}
    missing: dict[str, str] = {}
    for name in names:
        if name.casefold() not in groups:
            missing.setdefault(name.casefold(), name)
    made = create_groups(seat, missing.values()) if missing else []
    return groups | {group.name.casefold(): group.id for group in made}


def send(seat: Seat, invitations: Sequence[Invitation]) -> dict[str, str]:
    """Replace these addresses' earlier invitations, and links with them. Where mail is off, return the new links."""
    addresses = [invitation.email for invitation in invitations]
    seat.course.invitations.filter(email__in=addresses, accepted_by=None).delete()
    for invitation in invitations:
        invitation.course, invitation.invited_by = seat.course, seat.member
    links = issue(invitations)
    AuditEntry.objects.bulk_create(
        audit.entry("invitation.sent", by=seat.member, target=sent, course=str(seat.course.id), role=sent.role)
        for sent in invitations
    )
    return {} if settings.EMAIL_ENABLED else links


def issue(invitations: Sequence[Invitation]) -> dict[str, str]:
    organization, links = current_organization(), {}
    stem = stem_of("invitation")
    announce_mail(len(invitations))
    schedule_nightly(purge_invitations)
    for invitation in invitations:
        token = new_token()
        invitation.digest, invitation.mailed = digest(token), settings.EMAIL_ENABLED
        invitation.expires_at = timezone.now() + LIFETIME
        links[invitation.email] = stem + token
        if invitation.mailed:
            context = {"invitation": invitation, "link": stem + token, "organization": organization}
            body = render_to_string("people/invitation_mail.txt", context)
            send_mail(invitation.email, _("Join %s") % invitation.course.title, body)
    Invitation.objects.bulk_create(invitations)
    return links


def tell_added(seat: Seat, members: Sequence[Member]) -> None:
    announce_mail(len(members))
    link = current_organization().url + seat.course.get_absolute_url()
    body = render_to_string("people/added_mail.txt", {"seat": seat, "link": link})
    for member in members:
        send_mail(member.email or "", _("You are in %s") % seat.course.title, body)


@transaction.atomic
def renew(seat: Seat, invitation_id: UUID) -> Outcome:
    take_turns()
    require_active()
    require_open(seat.course)
    invitation = invitation_in(seat, invitation_id)
    return Outcome(invitation.email, Result.INVITED, link=send(seat, [invitation]).get(invitation.email))


@transaction.atomic
def withdraw(seat: Seat, invitation_id: UUID) -> None:
    take_turns()
    invitation = invitation_in(seat, invitation_id)
    audit.record("invitation.withdrawn", by=seat.member, target=invitation, course=str(seat.course.id))
    invitation.delete()


def purge_invitations() -> None:
    """Accepted ones stay with their member: they record who vouched for the account."""
    unaccepted = Invitation.objects.filter(accepted_by=None)
    unaccepted.filter(expires_at__lt=timezone.now() - KEPT_EXPIRED).delete()
    if unaccepted.exists():
        schedule_nightly(purge_invitations)
