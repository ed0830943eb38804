"""The organization and the course that an operator names on the command line."""

from django.core.management.base import CommandError

from tenants.models import Organization
from tutor.courses.models import Course


def organization_called(slug: str) -> Organization:
    if not (found := Organization.objects.filter(slug=slug).first()):
        raise CommandError(f"No organization has the subdomain {slug!r}.")
    return found


def course_called(name: str) -> Course:
    courses = list(Course.objects.order_by("title"))
    matches = [course for course in courses if name.lower() in (str(course.id), course.title.lower())]
    if len(matches) != 1:
        listed = "".join(f"\n  {course.id}  {course.title}" for course in matches or courses)
        raise CommandError(f"{len(matches)} courses are called {name!r}. Give the id of one:{listed}")
    return matches[0]
