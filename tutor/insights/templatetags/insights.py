from typing import Any

from django import template
from django.db.models import Count, Q

from tutor.courses.access import Seat
from tutor.insights.telling import answered_asks

register = template.Library()


@register.simple_tag
def instructor_answers(seat: Seat) -> dict[str, Any]:
    """How many answers the staff have given to this learner's questions: `all`, and those that are `new`."""
    return answered_asks(seat).aggregate(all=Count("id"), new=Count("id", filter=Q(answer_seen=False)))


@register.filter
def without_heading(text: str, title: str) -> str:
    return text.removeprefix(title).strip()
