"""One answer: showing it again, giving feedback on it, and opening its sources."""

from uuid import UUID

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST, require_safe

from accounts.roles import member_of
from tutor.chat import conversations
from tutor.chat.forms import FeedbackForm, NoteForm, PartForm
from tutor.chat.models import Message
from tutor.chat.panel import data_url, panel_for
from tutor.chat.views.pages import surroundings
from tutor.site.posting import cleaned


def is_partial(request: HttpRequest) -> bool:
    return "HX-Request" in request.headers or request.headers.get("X-Requested-With") == "fetch"


def actions(request: HttpRequest, message: Message, **context: object) -> HttpResponse:
    if not is_partial(request):
        return redirect(message.conversation)
    return render(request, "chat/actions.html", {"message": message, **context})


@require_safe
@never_cache
def turn(request: HttpRequest, message_id: UUID) -> HttpResponse:
    seat, message = conversations.message_for(member_of(request), message_id)
    if not is_partial(request):
        return redirect(message.conversation)
    [answer] = conversations.as_they_stand(seat, [message])
    return render(request, "chat/ended.html", surroundings(seat, message.conversation) | {"answer": answer})


@require_POST
def feedback(request: HttpRequest, message_id: UUID) -> HttpResponse:
    _, message = conversations.message_for(member_of(request), message_id)
    conversations.rate(message, **cleaned(FeedbackForm, request.POST))
    commented = "comment" in request.POST
    return actions(request, message, asks_why=message.rating and not commented, commented=commented)


@require_POST
def ask_instructor(request: HttpRequest, message_id: UUID) -> HttpResponse:
    _, message = conversations.message_for(member_of(request), message_id)
    conversations.ask_instructor(message, **cleaned(NoteForm, request.POST))
    return actions(request, message, just_sent=True)


@require_safe
@never_cache
def source(request: HttpRequest, message_id: UUID, number: int) -> HttpResponse:
    seat, message = conversations.message_for(member_of(request), message_id)
    part = cleaned(PartForm, request.GET)["part"]
    context = {"seat": seat, "message": message, "part": part, "panel": panel_for(seat, message, number, part)}
    return render(request, "chat/source.html" if is_partial(request) else "chat/source_page.html", context)


@require_safe
@never_cache
def picture(request: HttpRequest, message_id: UUID, number: int) -> HttpResponse:
    panel = panel_for(
        *conversations.message_for(member_of(request), message_id), number, **cleaned(PartForm, request.GET)
    )
    page = panel.picture()
    scale = (page.width, page.height) * 2
    boxes = [[round(part * size) for part, size in zip(box, scale, strict=True)] for box in page.boxes]
    return render(request, "chat/picture.html", {"panel": panel, "page": page, "image": data_url(page), "boxes": boxes})
