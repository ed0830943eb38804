from django import template
from django.utils.html import format_html

from retrieval.models import Document
from tutor.courses.access import Seat
from tutor.teaching import plans
from tutor.teaching.suggestions import suggestions

register = template.Library()


@register.simple_tag
def suggested_questions(seat: Seat, document: Document | None) -> list[str]:
    return suggestions(seat.audience(), document.id if document else None)


@register.simple_tag
def pause_notice(seat: Seat) -> str:
    pause = plans.plan_of(seat.audience()).pause
    return format_html('<p class="notice warning" dir="auto">{}</p>', plans.pause_notice(pause)) if pause else ""
