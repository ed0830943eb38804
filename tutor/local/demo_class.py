"""Classmates for the demo course, whose questions fill its inbox and charts. They go through the real search."""

import tomllib
from datetime import timedelta
from itertools import cycle
from pathlib import Path
from random import Random

from django.db import transaction
from django.utils import timezone

from accounts.models import Member
from retrieval.queue import unfinished
from tenants import chores
from tutor.chat import conversations, finding
from tutor.chat.answers import Answer
from tutor.chat.models import Message, Rating
from tutor.chat.pipeline import new_message
from tutor.chat.questions import PASSAGES, Question
from tutor.courses.access import Seat, own_seat_in
from tutor.courses.models import Course, Enrolment
from tutor.insights.gaps import answer_gap
from tutor.insights.grouping import group_waiting
from tutor.insights.models import Ask

SCRIPT = tomllib.loads(Path(__file__).with_suffix(".toml").read_text(encoding="utf-8"))
DAYS = 21


def classmates(course: Course) -> list[Member]:
    """Made and enrolled on first use. They have no way to sign in."""
    members = [
        Member.objects.get_or_create(email=f"{name.split()[0].lower()}@riverside.example", defaults={"name": name})[0]
        for name in SCRIPT["classmates"]
    ]
    Enrolment.objects.bulk_create([Enrolment(course=course, member=each) for each in members], ignore_conflicts=True)
    return members


def add_questions() -> None:
    """A chore, since the documents have to be read first and the first start should not wait for this."""
    from tutor.local.demo import INSTRUCTOR, LEARNER  # That module schedules this one.

    if unfinished().exists():
        chores.schedule(add_questions, timezone.now())
        return
    taught = Enrolment.objects.filter(member__email=INSTRUCTOR, course__archived_at=None).order_by("created_at").first()
    if not taught or Message.objects.filter(question=SCRIPT["sent"]["question"]).exists():
        return
    course, dice = taught.course, Random(0)
    with transaction.atomic():
        seats = cycle([own_seat_in(member, course.id) for member in classmates(course)])
        for text in SCRIPT["questions"]:
            asked(next(seats), text, timedelta(days=dice.triangular(0, DAYS, 2)))
        unhelpful, sent = (asked(next(seats), SCRIPT[name]["question"]) for name in ("unhelpful", "sent"))
        conversations.rate(unhelpful, Rating.DOWN, SCRIPT["unhelpful"]["comment"])
        conversations.ask_instructor(sent, SCRIPT["sent"]["note"])
        if own := course.enrolments.filter(member__email=LEARNER).first():
            message = asked(own_seat_in(own.member, course.id), SCRIPT["answered"]["question"], timedelta(days=1))
            conversations.ask_instructor(message)
            group_waiting(course)
            if gap := Ask.objects.get(message=message).gap:
                answer_gap(own_seat_in(taught.member, course.id), gap, **SCRIPT["answered"])


def asked(seat: Seat, text: str, ago: timedelta = timedelta()) -> Message:
    """Always in quote mode, so that the demo spends nothing where a key is set."""
    answer, audience = Answer(new_message(Question(seat.member, seat, text))), seat.audience()
    answer.message.created_at = answer.message.conversation.updated_at = timezone.now() - ago
    found = finding.find(audience, text, [], None, PASSAGES)
    answer.traced(found.ranking.hits, [])
    if found.relevant:
        answer.quote(audience, found)
    else:
        answer.refuse(audience, found)
    answer.finish()
    return answer.message
