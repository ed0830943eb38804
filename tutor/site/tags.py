"""Template tags that every page has without loading them."""

from functools import cache

from django import template
from django.templatetags.static import static
from django.urls import reverse
from django.utils.html import format_html

register = template.Library()


@register.simple_tag
@cache
def icon(name: str) -> str:
    return format_html('<svg class="icon" aria-hidden="true"><use href="{}#{}"/></svg>', static("site/icons.svg"), name)


@register.simple_tag(takes_context=True)
def nav_link(context: template.Context, view: str, label: str, symbol: str, *args: object) -> str:
    """A sidebar link, marked as current on its page and on the pages below it."""
    address = reverse(view, args=args)
    current = "page" if f"{context['request'].path}/".startswith(f"{address}/") else "false"
    link = '<a href="{}" aria-current="{}">{}<span dir="auto">{}</span></a>'
    return format_html(link, address, current, icon(symbol), label)
