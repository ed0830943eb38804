"""Those whom staff took out of a course, and who therefore cannot seat themselves in it again."""

from collections.abc import Collection
from uuid import UUID

from django.db.models import Q, QuerySet
from django.utils.translation import gettext as _

from accounts.models import Member
from tenants.problems import Problem
from tutor.courses.models import Course
from tutor.people.models import Removal


class RemovedFromCourse(Problem):
    status = 403
    code = "removed_from_course"


def removed_from(course: Course) -> QuerySet[Removal]:
    """Without closed accounts, which only an admin can open again."""
    return course.removals.filter(member__is_active=True).select_related("member")


def require_not_removed(course: Course, *, member: Member | None = None, email: str | None = None) -> None:
    """The address counts too, or a second account would be a way back in."""
    if course.removals.filter(Q(member=member) | Q(member__email=email or "")).exists():
        raise RemovedFromCourse(_("You were removed from %s. Ask its instructor to let you back in.") % course.title)


def forget_removals(seats: Collection[tuple[UUID, UUID]]) -> None:
    """By course id and member id."""
    near = Removal.objects.filter(course__in={seat[0] for seat in seats}, member__in={seat[1] for seat in seats})
    Removal.objects.filter(id__in=[each.id for each in near if (each.course_id, each.member_id) in seats]).delete()
