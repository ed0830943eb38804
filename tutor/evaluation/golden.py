"""Changing a course's golden set. Any of its staff may."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any
from uuid import UUID

from django.db import transaction
from django.shortcuts import get_object_or_404
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts import audit
from billing.limits import require_active
from tenants.problems import Conflict
from tutor.courses.access import Seat
from tutor.courses.models import Course
from tutor.evaluation.labels import LABEL_FIELDS, label_of, labelled
from tutor.evaluation.models import RESULT_FIELDS, GoldenQuestion, Origin
from tutor.evaluation.report_cards import check_soon

MOST_QUESTIONS = 1000
CHECKED_FIELDS = ["key", "kind", "evidence"]


class GoldenSetFull(Conflict):
    code = "golden_set_full"


@dataclass(frozen=True)
class Stored:
    questions: list[GoldenQuestion]
    added: int
    changed: int
    unchanged: int


def golden_question_in(seat: Seat, golden_id: UUID) -> GoldenQuestion:
    return get_object_or_404(GoldenQuestion, course=seat.course, id=golden_id)


def golden_question_asking(course_id: UUID, question: str) -> GoldenQuestion | None:
    return GoldenQuestion.objects.filter(course_id=course_id, key=GoldenQuestion(question=question).identity).first()


def add_golden_question(seat: Seat, question: str, *, origin: Origin = Origin.STAFF, **label: Any) -> GoldenQuestion:
    """`label` has the fields of LabelSerializer, such as evidence=[{"doc": doc_id}] and answer="...".

    A question that the set already holds takes the new label. Raises BadLabel and GoldenSetFull.
    """
    golden = labelled({"question": question, **label})
    golden.origin = origin
    return store(seat, [golden]).questions[0]


@transaction.atomic
def store(seat: Seat, questions: Sequence[GoldenQuestion]) -> Stored:
    """All of them or none. Their keys must differ."""
    hold_set(seat)
    require_active()
    held = seat.course.golden_questions
    known = {golden.key: golden for golden in held.filter(key__in=[golden.key for golden in questions])}
    added = [golden for golden in questions if golden.key not in known]
    if added and held.count() + len(added) > MOST_QUESTIONS:
        raise GoldenSetFull(_("A course can have %d golden questions at most. Delete some first.") % MOST_QUESTIONS)
    for golden in added:
        golden.course = seat.course
    changed = [known[new.key] for new in questions if new.key in known and relabel(known[new.key], new)]
    GoldenQuestion.objects.bulk_create(added)
    GoldenQuestion.objects.bulk_update(changed, [*LABEL_FIELDS, *RESULT_FIELDS, "updated_at"], batch_size=100)
    if added or changed:
        audit.record("golden_set.changed", by=seat.member, target=seat.course, added=len(added), changed=len(changed))
        check_soon()
    kept = [known.get(golden.key, golden) for golden in questions]
    return Stored(kept, len(added), len(changed), len(known) - len(changed))


@transaction.atomic
def change_golden_question(seat: Seat, golden: GoldenQuestion, **label: Any) -> GoldenQuestion:
    hold_set(seat)
    require_active()
    golden = golden_question_in(seat, golden.id)
    new = labelled(label_of(golden) | label)
    if seat.course.golden_questions.filter(key=new.key).exclude(id=golden.id).exists():
        raise Conflict(_("The golden set already has this question. Change that one instead."))
    if relabel(golden, new):
        golden.save()
        audit.record("golden_set.changed", by=seat.member, target=seat.course, changed=1)
        check_soon()
    return golden


@transaction.atomic
def delete_golden_question(seat: Seat, golden: GoldenQuestion) -> None:
    hold_set(seat)
    golden.delete()
    audit.record("golden_set.changed", by=seat.member, target=seat.course, deleted=1)
    check_soon()


def hold_set(seat: Seat) -> None:
    seat.require_staff()
    Course.objects.select_for_update(no_key=True).filter(id=seat.course.id).exists()


def relabel(golden: GoldenQuestion, new: GoldenQuestion) -> bool:
    """False if nothing differs. A result that was about another label is forgotten."""
    if label_of(golden) == label_of(new):
        return False
    is_another_test = any(getattr(golden, name) != getattr(new, name) for name in CHECKED_FIELDS)
    for name in ["key", *LABEL_FIELDS, *(RESULT_FIELDS if is_another_test else [])]:
        setattr(golden, name, getattr(new, name))
    golden.updated_at = timezone.now()
    return True
