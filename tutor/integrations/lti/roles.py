"""From the roles of one launch to a role in one course. Institution and system roles count for nothing."""

import re
from collections.abc import Iterable

from tutor.courses.models import CourseRole

# A role in the course, with its sub-role if any, or the bare name that older platforms send.
MEMBERSHIP = re.compile(r"(?:http://purl\.imsglobal\.org/vocab/lis/v2/membership[#/])?(?P<role>\w+)(?:#(?P<part>\w+))?")
ASSISTING = ("TeachingAssistant", "Grader")


def course_role(claimed: Iterable[str]) -> CourseRole | None:
    held = [match for name in claimed if (match := MEMBERSHIP.fullmatch(name))]
    roles = {match["role"] for match in held}
    # An assistant is sent as an Instructor too, so the sub-role has to win.
    if any(match["role"] == "Instructor" and (match["part"] or "").startswith(ASSISTING) for match in held):
        return CourseRole.ASSISTANT
    if roles & {"Instructor", "Administrator"}:
        return CourseRole.INSTRUCTOR
    if roles & {"ContentDeveloper", "TeachingAssistant"}:
        return CourseRole.ASSISTANT
    return CourseRole.LEARNER if roles & {"Learner", "Mentor", "Member"} else None
