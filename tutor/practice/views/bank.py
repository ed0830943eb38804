"""The pages where staff read, edit and retire items."""

from uuid import UUID

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.utils.translation import gettext as _
from django.utils.translation import ngettext
from django.views.decorators.http import require_POST

from accounts.forms import refusals_shown_on
from accounts.roles import member_of
from tutor.courses.access import instructor_seat_in, staff_seat_in
from tutor.practice import items
from tutor.practice.access import item_in
from tutor.practice.forms import BankForm, ItemForm
from tutor.site.posting import form_page, posted

PER_PAGE = 30


@form_page
def item_list(request: HttpRequest, course_id: UUID) -> HttpResponse:
    seat = staff_seat_in(member_of(request), course_id)
    form = BankForm(seat, request.GET)
    form.is_valid()
    document, status = form.cleaned_data.get("document"), form.cleaned_data.get("status", "")
    if request.method == "POST" and document:
        made = items.prepare(seat, document)
        report = ngettext("%d item was added.", "%d items were added.", made.added) % made.added
        messages.info(request, f"{report} {made.notice}")
        return redirect(request.get_full_path())
    listed = items.bank(seat, document, status).order_by("document__title", "document_id", "start", "id")
    page = Paginator(listed, PER_PAGE).get_page(request.GET.get("page"))
    return render(request, "practice/items.html", {"seat": seat, "form": form, "document": document, "page": page})


@form_page
def item_page(request: HttpRequest, course_id: UUID, item_id: UUID) -> HttpResponse:
    seat = instructor_seat_in(member_of(request), course_id)
    item = item_in(seat, item_id)
    initial = {"prompt": item.prompt, "answer": item.answer, "wrong_options": "\n".join(item.wrong_options)}
    form = ItemForm(posted(request), initial=initial)
    if form.is_valid():
        with refusals_shown_on(form):
            items.edit_item(seat, item, **form.cleaned_data)
            messages.success(request, _("Saved."))
            return redirect(reverse("practice:items", args=[course_id], query={"document": item.document_id}))
    return render(request, "practice/item.html", {"seat": seat, "form": form, "item": item})


@require_POST
def retire(request: HttpRequest, course_id: UUID, item_id: UUID) -> HttpResponse:
    seat = instructor_seat_in(member_of(request), course_id)
    items.edit_item(seat, item_in(seat, item_id), is_retired="restore" not in request.POST)
    return redirect(reverse("practice:items", args=[course_id], query=request.GET))
