"""The demo course's assignment, exam pause and practice. It calls no model, even where a key is set."""

from datetime import timedelta
from random import Random

from django.db import transaction
from django.utils import timezone

from retrieval.queue import unfinished
from tenants import chores
from tutor.courses.access import Seat, documents_of, own_seat_in
from tutor.courses.models import Enrolment, Kind
from tutor.local.demo_class import classmates
from tutor.practice import items, steps
from tutor.practice.access import items_for, sources_of
from tutor.practice.models import Item, Mode, Round, Step
from tutor.teaching import arrangements

FRIDAY = 4
# How often the class gets each lecture's questions right.
SKILL = {"lecture-1": 0.85, "lecture-2": 0.9, "lecture-3": 0.75, "lecture-4": 0.5, "lecture-5": 0.65}
# Whether the demo's learner got the first questions of a lecture right.
OWN_ANSWERS = {"lecture-3": [True, True, True], "lecture-4": [True, False, False]}


def arrange(seat: Seat) -> None:
    today = timezone.localtime().replace(hour=17, minute=0, second=0, microsecond=0)
    due_at = today + timedelta(days=(FRIDAY - today.weekday()) % 7 + 14)
    assignment, key = (documents_of(seat).get(material__kind=kind) for kind in (Kind.ASSIGNMENT, Kind.ANSWER_KEY))
    arrangements.set_assignment(seat, assignment, due_at=due_at, key=key)
    arrangements.set_teaching(seat, instructions="Write examples in Python, and take logarithms to base 2.")
    midterm = (due_at + timedelta(days=19)).replace(hour=10)
    arrangements.add_pause(seat, starts_at=midterm, ends_at=midterm + timedelta(minutes=80), reason="Midterm exam")
    chores.schedule(add_practice, timezone.now())


def add_practice() -> None:
    """A chore, since the documents have to be read first."""
    from tutor.local.demo import LEARNER  # That module imports this one.

    if unfinished().exists():
        chores.schedule(add_practice, timezone.now())
        return
    own = Enrolment.objects.filter(member__email=LEARNER, course__archived_at=None).order_by("created_at").first()
    if not own:
        return
    learner, dice = own_seat_in(own.member, own.course_id), Random(0)
    with transaction.atomic():
        others = classmates(learner.course)
        if Round.objects.filter(member__in=others).exists():
            return
        for document in sources_of(learner):
            items.add_cloze(learner, document)
        for lecture, skill in SKILL.items():
            asked = list(items_for(learner).filter(document__source__startswith=lecture).order_by("start"))
            asked = [item for item in asked if item.wrong_options][:3] or asked[:3]
            take_quiz(learner, asked, OWN_ANSWERS.get(lecture, []))
            for member in others:
                take_quiz(own_seat_in(member, own.course_id), asked, [dice.random() < skill for _ in asked])


def take_quiz(seat: Seat, asked: list[Item], outcomes: list[bool]) -> None:
    if asked and outcomes:
        round_ = Round.objects.create(course=seat.course, member=seat.member, mode=Mode.QUIZ)
        for position, (item, is_right) in enumerate(zip(asked, outcomes, strict=False), 1):
            step = Step.objects.create(round=round_, position=position, item=item)
            steps.answer(seat, step, text=item.answer if is_right else next(iter(item.wrong_options), "Recursion"))
        # Yesterday's, so that a review today counts for mastery.
        round_.steps.update(told_at=timezone.now() - timedelta(days=1))
