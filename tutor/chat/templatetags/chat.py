from collections.abc import Collection, Sequence
from typing import Any
from uuid import UUID

from django import template
from django.urls import reverse
from django.utils.html import format_html
from django.utils.safestring import SafeString
from django.utils.translation import gettext as _

from retrieval.models import Document
from tutor import phrases
from tutor.chat import context_lines, privacy, rendering
from tutor.chat.answers import Answer
from tutor.chat.models import Citation

register = template.Library()
register.filter("with_formulas", rendering.with_formulas)


@register.simple_tag
def answer_html(text: str, links: Collection[str], message_id: UUID, citations: Sequence[Citation]) -> SafeString:
    return rendering.render(text, links, {each.number: marker(message_id, each) for each in citations})


def marker(message_id: UUID, citation: Citation) -> str:
    name = (
        _("source removed")
        if citation.state == "removed"
        else ", ".join(filter(None, [citation.title, citation.place]))
    )
    return format_html(
        '<a class="cite {}" href="{}" aria-label="{}">{}</a>',
        citation.state,
        reverse("chat:source", args=[message_id, citation.number]),
        _("Source %(number)d: %(name)s") % {"number": citation.number, "name": name},
        citation.number,
    )


@register.simple_tag
def phrase(answer: Answer, reply: str, **values: object) -> str:
    return answer.phrase(reply, **values)


@register.filter
def says(text: str, reply: str) -> bool:
    return phrases.is_said(reply, text)


@register.filter
def by_place(citations: Sequence[Citation]) -> list[list[Citation]]:
    places: dict[tuple[UUID, str, str], list[Citation]] = {}
    for citation in citations:
        places.setdefault((citation.document_id, citation.place, citation.state), []).append(citation)
    return list(places.values())


@register.inclusion_tag("chat/upload_options.html")
def upload_options() -> dict[str, Any]:
    return {"rate": context_lines.rate()}


@register.inclusion_tag("chat/document_options.html", takes_context=True)
def model_options(context: template.Context, document: Document) -> dict[str, Any]:
    return {
        "csrf_token": context.get("csrf_token"),
        "document": document,
        "masked": privacy.is_masked(document),
        "estimate": context_lines.estimate(document),
        "work": context_lines.lines_of(document),
    }
