"""From a checked launch to a seat in a course."""

from copy import copy

from django.db import transaction
from django.utils.translation import gettext as _

from accounts import audit
from accounts.credentials import take_turns
from accounts.models import Member, Role
from billing.limits import require_active
from tenants.problems import Conflict
from tutor.courses.access import Seat
from tutor.courses.courses import create_course
from tutor.courses.models import Course, CourseRole
from tutor.integrations.lti.claims import Visitor
from tutor.integrations.lti.handshake import use_up, visitor_of
from tutor.integrations.lti.identities import member_for
from tutor.integrations.models import Launch, LmsCourse
from tutor.people.enrolments import Rights, grant, require_open, withdraw_invitations
from tutor.people.removals import require_not_removed


class NotSetUp(Conflict):
    code = "lms_course_not_set_up"


def require_ready(launch: Launch) -> None:
    if not launch.lms_course.course and visitor_of(launch).role != CourseRole.INSTRUCTOR:
        message = _("The tutor is not set up for %s yet. It will be once an instructor has opened this link.")
        raise NotSetUp(message % launch.lms_course.title)


@transaction.atomic
def admit(launch: Launch, *, connect_to: Member | None = None) -> Member:
    take_turns()
    use_up(launch)
    visitor, lms_course = visitor_of(launch), launch.lms_course
    member = member_for(lms_course.platform, visitor, connect_to=connect_to)
    if lms_course.course:
        seat_as(member, lms_course.course, visitor)
    return member


def seat_as(member: Member, course: Course, visitor: Visitor) -> None:
    """The launch's role replaces the one that they had, whether it is higher or lower."""
    enrolment, role = course.enrolments.filter(member=member).first(), visitor.role
    if not enrolment:
        require_not_removed(course, member=member, email=visitor.email)
        require_active()
        require_open(course)
        grant(course, {member: Rights(role)}, by=member)
    elif enrolment.role != role:
        was, enrolment.role = enrolment.role, role
        enrolment.save(update_fields=["role"])
        withdraw_invitations(enrolment)
        audit.record("enrolment.changed", by=member, target=member, course=str(course.id), was=was, role=role)


@transaction.atomic
def set_up(lms_course: LmsCourse, taught: Seat | None, *, by: Member) -> Course:
    """For someone who launched as its instructor: connect a course that they teach, or a new one."""
    take_turns()
    lms_course.refresh_from_db()
    if lms_course.course:
        raise Conflict(_("Someone has set this course up meanwhile. Open the tutor from your LMS again."))
    # The launch lets them make this one course. Their role in the organization stays as it is.
    author = copy(by)
    author.role = Role.INSTRUCTOR
    course = taught.course if taught else create_course(lms_course.title, by=author)
    connect(lms_course, course, by=by)
    return course


@transaction.atomic
def connect(lms_course: LmsCourse, course: Course | None, *, by: Member) -> None:
    """Launches open this course from now on. Seats in an earlier one stay."""
    require_active()
    lms_course.course = course
    lms_course.save(update_fields=["course"])
    audit.record("lms.course_connected", by=by, target=lms_course, course=course and str(course.id))
