"""A course's join link, and coming in by it."""

from datetime import datetime

from django.db import transaction
from django.utils.translation import gettext as _

from accounts import audit
from accounts.credentials import store_password, take_turns
from accounts.encryption import digest
from accounts.links import DeadLink, check_expiry, new_token
from accounts.models import Member
from billing.limits import require_active
from tenants.problems import Conflict
from tutor.courses.access import Seat
from tutor.courses.models import Course, CourseRole
from tutor.people.accepting import new_learner
from tutor.people.enrolments import Rights, grant, require_open
from tutor.people.invitations import issue
from tutor.people.models import Invitation, JoinLink
from tutor.people.removals import require_not_removed


def join_link_of(course: Course) -> JoinLink | None:
    return JoinLink.objects.filter(course=course).first()


@transaction.atomic
def make_join_link(seat: Seat, expires_at: datetime | None = None) -> JoinLink:
    """The course's earlier link stops working."""
    require_active()
    require_open(seat.course)
    check_expiry(expires_at)
    revoke_join_link(seat)
    token = new_token()
    audit.record("join_link.created", by=seat.member, target=seat.course)
    return JoinLink.objects.create(course=seat.course, token=token, digest=digest(token), expires_at=expires_at)


@transaction.atomic
def revoke_join_link(seat: Seat) -> None:
    take_turns()
    if link := join_link_of(seat.course):
        link.delete()
        audit.record("join_link.revoked", by=seat.member, target=seat.course)


def live_join_link(token: str) -> JoinLink:
    link = JoinLink.objects.select_related("course").filter(digest=digest(token)).first()
    if not link or link.is_expired:
        raise DeadLink
    require_open(link.course)
    return link


@transaction.atomic
def join_as(member: Member, token: str) -> None:
    take_turns()
    require_active()
    course = live_join_link(token).course
    require_not_removed(course, member=member)
    grant(course, {member: Rights(CourseRole.LEARNER)}, by=member)


@transaction.atomic
def join_by_mail(token: str, email: str) -> None:
    """Mail the address a link of its own, so that nobody joins under another's."""
    take_turns()
    require_active()
    link = live_join_link(token)
    if not Member.objects.filter(email=email, is_active=False).exists():
        Invitation.objects.filter(join_link=link, email=email).delete()
        issue([Invitation(course=link.course, email=email, join_link=link)])


@transaction.atomic
def join_unconfirmed(token: str, email: str, name: str, password: str) -> Member:
    """Without mail the address cannot be checked, so the account gets this seat and no other that is offered to it."""
    take_turns()
    if Member.objects.filter(email=email).exists() or Invitation.objects.live().filter(email=email).exists():
        raise Conflict(_("This address has an account or an invitation. Sign in, or open the invitation, first."))
    member = new_learner(email, name, confirmed=False)
    store_password(member, password)
    join_as(member, token)
    return member
