"""What billing adds to other pages."""

from typing import Any

from django import template
from django.conf import settings
from django.utils.translation import gettext as _

from accounts.models import Member
from billing.terms import current_terms
from tutor.chat.models import Conversation
from tutor.courses.models import Course, Material

register = template.Library()


@register.simple_tag
def billing_is_on() -> bool:
    return settings.BILLING_ON


@register.inclusion_tag("usage/standing.html", takes_context=True)
def standing_notice(context: template.Context) -> dict[str, Any]:
    if not settings.BILLING_ON:
        return {}
    return {"terms": current_terms(), "user": context["user"], "on_billing_page": context["request"].path == "/billing"}


@register.inclusion_tag("usage/first_steps.html", takes_context=True)
def first_steps(context: template.Context) -> dict[str, Any]:
    """The owner's checklist, for as long as the trial lasts."""
    if not (settings.BILLING_ON and context["user"].is_owner):
        return {}
    terms = current_terms()
    if not terms.is_trial:
        return {}
    course = Course.objects.order_by("created_at").first()
    in_course = f"/courses/{course.id}" if course else None
    steps = [
        (_("Create a course"), course is not None, "/courses#id_title"),
        (_("Upload a syllabus, notes or slides"), Material.objects.exists(), in_course and f"{in_course}/documents"),
        (_("Ask the tutor a question"), Conversation.objects.exists(), in_course),
        (_("Invite your learners"), Member.objects.count() > 1, in_course and f"{in_course}/people"),
        (_("Choose a plan"), False, "/billing"),
    ]
    return {"steps": steps, "terms": terms}
