from typing import Any
from uuid import UUID

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe

from accounts.roles import member_of
from billing.quotas import allowance
from billing.terms import current_terms
from tutor.chat import conversations
from tutor.chat.forms import ScopeForm, TitleForm
from tutor.chat.models import Conversation
from tutor.courses.access import Seat, document_in, documents_of, seat_in
from tutor.llm.routes import is_configured, routes
from tutor.site.posting import cleaned

SHOWN_TURNS = 50
PER_PAGE = 40


def surroundings(seat: Seat, conversation: Conversation | None) -> dict[str, Any]:
    """What an answer can change outside its own turn."""
    terms = current_terms() if is_configured() else None
    has_model = bool(routes(terms=terms))
    return {
        "seat": seat,
        "conversation": conversation,
        "recent": conversations.latest_of(seat.member.id, seat.course.id),
        "has_model": has_model,
        "allowance": allowance(seat.member, seat.course.id, terms) if has_model else None,
    }


@require_safe
@never_cache
def chat(request: HttpRequest, course_id: UUID, conversation_id: UUID | None = None) -> HttpResponse:
    """`?document=` starts a conversation about one document, and `?q=` fills in the question."""
    seat, asked = seat_in(member_of(request), course_id), cleaned(ScopeForm, request.GET)
    context: dict[str, Any] = {"draft": asked["q"]}
    conversation = conversations.conversation_in(seat.member, course_id, conversation_id) if conversation_id else None
    if conversation:
        newest_first = conversation.messages.defer("trace").prefetch_related("citations").order_by("-created_at")
        page = Paginator(newest_first, SHOWN_TURNS).get_page(request.GET.get("page"))
        context |= {"page": page, "answers": conversations.as_they_stand(seat, list(page)[::-1])}
        context["document"] = (
            conversation.document_id and documents_of(seat).filter(id=conversation.document_id).first()
        )
    else:
        context["document"] = asked["document"] and document_in(seat, asked["document"])
        context["has_documents"] = documents_of(seat).exclude(version=None).exists()
    return render(request, "chat/chat.html", surroundings(seat, conversation) | context)


@require_safe
def history(request: HttpRequest, course_id: UUID) -> HttpResponse:
    seat, words = seat_in(member_of(request), course_id), request.GET.get("q", "")[:200]
    found = conversations.conversations_of(seat.member, words).filter(course=seat.course)
    page = Paginator(found, PER_PAGE).get_page(request.GET.get("page"))
    return render(request, "chat/history.html", {"seat": seat, "page": page, "words": words})


@require_POST
def rename(request: HttpRequest, course_id: UUID, conversation_id: UUID) -> HttpResponse:
    seat = seat_in(member_of(request), course_id)
    conversation = conversations.conversation_in(seat.member, course_id, conversation_id)
    conversations.rename(conversation, cleaned(TitleForm, request.POST)["title"])
    return redirect(conversation)


@require_POST
def delete(request: HttpRequest, course_id: UUID, conversation_id: UUID) -> HttpResponse:
    seat = seat_in(member_of(request), course_id)
    conversations.delete(conversations.conversation_in(seat.member, course_id, conversation_id))
    return redirect("chat:course", course_id)
