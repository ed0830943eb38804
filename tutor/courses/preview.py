"""Staff see their course as a learner would. The choice lives in one browser's session, so their keys are untouched."""

from collections.abc import Callable, Iterable
from uuid import UUID

from django.http import HttpRequest, HttpResponseBase

from accounts.models import Member
from tutor.courses.models import Course, Group

PREVIEWS = "previews"


def start(request: HttpRequest, course: Course, groups: Iterable[Group]) -> None:
    previews = request.session.get(PREVIEWS, {})
    request.session[PREVIEWS] = previews | {str(course.id): [str(group.id) for group in groups]}


def end(request: HttpRequest, course: Course) -> None:
    previews = request.session.get(PREVIEWS, {})
    request.session[PREVIEWS] = {key: groups for key, groups in previews.items() if key != str(course.id)}


def previewed_groups(member: Member, course: Course) -> frozenset[UUID] | None:
    groups = getattr(member, PREVIEWS, {}).get(str(course.id))
    return None if groups is None else frozenset(map(UUID, groups))


class PreviewMiddleware:
    """Notes the session's previews on the signed-in member, which is all that access functions are given."""

    def __init__(self, get_response: Callable[[HttpRequest], HttpResponseBase]) -> None:
        self.get_response = get_response

    def __call__(self, request: HttpRequest) -> HttpResponseBase:
        if request.session.session_key and (previews := request.session.get(PREVIEWS)):
            setattr(request.user, PREVIEWS, previews)
        return self.get_response(request)
