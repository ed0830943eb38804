"""Grouping and counting behind the scenes. A page catches up with the last minute's questions by itself."""

import time
from datetime import timedelta

from django.db import transaction
from django.db.models import Count, Exists, F, OuterRef, Q
from django.utils import timezone

from accounts.nightly import schedule_nightly
from tenants import chores
from tenants.context import current_organization
from tutor.courses.models import Course
from tutor.insights.counting import count_waiting
from tutor.insights.grouping import group_waiting
from tutor.insights.models import Ask, Gap, GapStatus, Uncounted
from tutor.insights.turns import take_turn

# Other organizations' chores wait meanwhile.
TURN_SECONDS = 5


def catch_up_soon() -> None:
    """A minute's questions share one chore. Each organization has its own second, so that they do not come at once."""
    now = timezone.now().replace(microsecond=0)
    chores.schedule(catch_up, now + timedelta(seconds=(current_organization().id.int - now.second) % 60))


def catch_up() -> None:
    deadline = time.monotonic() + TURN_SECONDS
    uncounted, ungrouped = Uncounted.objects.all(), Ask.objects.filter(gap=None)
    for course in Course.objects.filter(Q(id__in=uncounted.values("course")) | Q(id__in=ungrouped.values("course"))):
        while count_waiting(course.id) and time.monotonic() < deadline:
            pass
        while group_waiting(course) and time.monotonic() < deadline:
            pass
    if uncounted.exists() or ungrouped.exists():
        catch_up_soon()
    tidy_tomorrow()


def tidy_tomorrow() -> None:
    if Gap.objects.exclude(status=GapStatus.ANSWERED).exists():
        schedule_nightly(tidy)


def tidy() -> None:
    """A centre is made from learners' questions, so it does not outlast any of them by more than a day."""
    unanswered = Gap.objects.exclude(status=GapStatus.ANSWERED)
    for course_id in set(unanswered.values_list("course", flat=True)):
        with transaction.atomic():
            take_turn(course_id)
            gaps = unanswered.filter(course_id=course_id)
            gaps.filter(~Exists(Ask.objects.filter(gap=OuterRef("id")))).delete()
            shrunk = gaps.annotate(left=Count("asks")).filter(left__lt=F("weight"))
            gaps.filter(id__in=shrunk.values("id")).update(embedder="", centre=b"", weight=0)
    tidy_tomorrow()
