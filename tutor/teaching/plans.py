"""How a course is taught to an audience, kept in memory until the course changes: one query for a question."""

from dataclasses import dataclass
from datetime import datetime
from functools import lru_cache
from uuid import UUID

from django.db.models import Q
from django.utils import formats, timezone
from django.utils.translation import gettext as _

from retrieval.audience import Audience, readable_documents
from retrieval.revisions import revision_of
from tenants.problems import Problem
from tutor.courses.models import Kind
from tutor.phrases import say
from tutor.teaching.models import Pause, Style, Teaching
from tutor.teaching.problems import Assignment

SYLLABUS = Q(source__icontains="syllabus") | Q(title__icontains="syllabus")


class TutorPaused(Problem):
    status = 423
    code = "tutor_paused"

    def __init__(self, pause: Pause) -> None:
        super().__init__(pause_notice(pause))
        self.retry_after = int((pause.ends_at - timezone.now()).total_seconds()) + 1


def pause_notice(pause: Pause) -> str:
    until = _("The tutor and practice are paused until %s.") % moment(pause.ends_at)
    return f"{until} {pause.reason}".strip()


def moment(at: datetime, language: str = "en") -> str:
    return formats.date_format(timezone.localtime(at), say("date_format", language))


@dataclass(frozen=True)
class Plan:
    audience: Audience
    revision: str
    style: str
    instructions: str
    pauses: list[Pause]
    assignments: list[Assignment]

    @property
    def pause(self) -> Pause | None:
        """The one that holds now."""
        return max((pause for pause in self.pauses if pause.is_on), key=lambda pause: pause.ends_at, default=None)

    @property
    def open_assignments(self) -> list[Assignment]:
        return [each for each in self.assignments if not each.due_at or each.due_at > timezone.now()]

    @property
    def material(self) -> tuple[UUID, ...]:
        """What a hint may draw on: no assignment, no syllabus, and no key even if it is released."""
        documents = readable_documents(self.audience).filter(material__kind=Kind.MATERIAL)
        return tuple(documents.exclude(SYLLABUS).values_list("id", flat=True))

    def require_unpaused(self) -> None:
        if not self.audience.staff and (pause := self.pause):
            raise TutorPaused(pause)


def plan_of(audience: Audience) -> Plan:
    audience.require_entered()
    return plan_at(audience, revision_of(audience.collection_id))


@lru_cache(maxsize=2000)
def plan_at(audience: Audience, revision: str) -> Plan:
    in_course = {"course__collection_id": audience.collection_id}
    teaching = Teaching.objects.filter(**in_course).first() or Teaching(style=Style.EXPLAIN)
    pauses = list(Pause.objects.filter(**in_course, ends_at__gt=timezone.now()))
    graded = readable_documents(audience).filter(material__kind=Kind.ASSIGNMENT).exclude(version=None)
    rows = graded.order_by("material__due_at", "title").values_list("id", "version_id", "title", "material__due_at")
    assignments = [] if audience.staff else [Assignment(*row) for row in rows]
    return Plan(audience, revision, teaching.style, teaching.instructions, pauses, assignments)
