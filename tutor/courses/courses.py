from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.utils.translation import gettext as _

from accounts import audit
from accounts.models import Member
from retrieval.models import Collection
from tutor.courses.models import Course, CourseRole, Enrolment


@transaction.atomic
def create_course(title: str, *, by: Member) -> Course:
    if not by.may_create_courses:
        raise PermissionDenied(_("Only instructors and admins can create a course."))
    course = Course.objects.create(title=title, collection=Collection.objects.create())
    Enrolment.objects.create(course=course, member=by, role=CourseRole.INSTRUCTOR)
    audit.record("course.created", by=by, target=course)
    return course
