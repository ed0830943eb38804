from datetime import datetime

from django import template

from tutor.privacy.models import Keeping

register = template.Library()


@register.simple_tag
def deletion_time() -> datetime | None:
    return Keeping.current().delete_at
