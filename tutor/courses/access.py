"""A course id becomes a course only here. A stranger gets 404, and a member without the role 403."""

from dataclasses import dataclass
from uuid import UUID

from django.core.exceptions import PermissionDenied
from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _

from accounts.models import Member
from retrieval.audience import Audience
from tenants.context import current_organization
from tutor.courses.models import Course, CourseRole, Enrolment, Group


@dataclass(frozen=True)
class Seat:
    """A member's place in a course."""

    member: Member
    course: Course
    role: CourseRole

    @property
    def is_staff(self) -> bool:
        return self.role != CourseRole.LEARNER

    @property
    def is_instructor(self) -> bool:
        return self.role == CourseRole.INSTRUCTOR

    def audience(self) -> Audience:
        """All that this member may read."""
        organization_id, collection_id = current_organization().id, self.course.collection_id
        if self.is_staff:
            return Audience(organization_id, collection_id, staff=True)
        groups = Group.objects.filter(course=self.course, enrolments__member=self.member)
        return Audience(organization_id, collection_id, groups=frozenset(groups.values_list("id", flat=True)))


def every_learner(course: Course) -> Audience:
    return Audience(current_organization().id, course.collection_id)


def courses_of(member: Member) -> QuerySet[Course]:
    return Course.objects.all() if member.is_admin else Course.objects.filter(enrolments__member=member)


def seat_in(member: Member, course_id: UUID) -> Seat:
    if member.is_admin:
        return Seat(member, get_object_or_404(Course, id=course_id), CourseRole.INSTRUCTOR)
    enrolment = get_object_or_404(Enrolment.objects.select_related("course"), member=member, course_id=course_id)
    return Seat(member, enrolment.course, CourseRole(enrolment.role))


def staff_seat_in(member: Member, course_id: UUID) -> Seat:
    seat = seat_in(member, course_id)
    if not seat.is_staff:
        raise PermissionDenied(_("Only the course's staff can do this."))
    return seat


def instructor_seat_in(member: Member, course_id: UUID) -> Seat:
    seat = seat_in(member, course_id)
    if not seat.is_instructor:
        raise PermissionDenied(_("Only the course's instructors can do this."))
    return seat
