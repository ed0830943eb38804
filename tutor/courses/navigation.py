from django.http import HttpRequest

from accounts.models import Member
from tutor.courses.access import courses_of

SIDEBAR_COURSES = 12


def sidebar(request: HttpRequest) -> dict[str, object]:
    organization = getattr(request, "organization", None)
    if not organization or not isinstance(request.user, Member):
        return {"organization": organization}
    courses = courses_of(request.user).filter(archived_at=None).order_by("title")
    return {"organization": organization, "sidebar_courses": courses[:SIDEBAR_COURSES]}
