"""The pages where anyone in a course reads its documents."""

from uuid import UUID

from django.core.paginator import Paginator
from django.http import FileResponse, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe

from accounts.roles import member_of
from tutor.courses.access import document_in, documents_of, seat_in
from tutor.courses.downloads import original_file
from tutor.courses.listing import in_reading_order, matching, with_progress
from tutor.courses.reading import Reading

PER_PAGE = 60


@require_safe
def material_list(request: HttpRequest, course_id: UUID) -> HttpResponse:
    seat = seat_in(member_of(request), course_id)
    words = request.GET.get("q", "")
    documents = in_reading_order(matching(documents_of(seat).exclude(version=None), words))
    page = Paginator(with_progress(documents), PER_PAGE).get_page(request.GET.get("page"))
    return render(request, "courses/material.html", {"seat": seat, "page": page, "words": words})


@require_safe
@never_cache
def read(request: HttpRequest, course_id: UUID, document_id: UUID) -> HttpResponse:
    """`?at=12` opens the part that holds physical page 12."""
    seat = seat_in(member_of(request), course_id)
    document = document_in(seat, document_id)
    if not document.version:
        return redirect("courses:document", course_id, document_id)
    reading = Reading(document.version.extraction())
    at = request.GET.get("at", "")[:9]
    number = reading.part_with_page(int(at)) if at.isdecimal() else request.GET.get("page")
    part = Paginator(reading.parts, 1).get_page(number)
    context = {
        "seat": seat,
        "document": document,
        "page": part,
        "contents": reading.contents(),
        "sheets": reading.sheets([block for blocks in part for block in blocks]),
    }
    return render(request, "courses/read.html", context)


@require_safe
def download(request: HttpRequest, course_id: UUID, document_id: UUID) -> FileResponse:
    seat = seat_in(member_of(request), course_id)
    return original_file(seat, document_in(seat, document_id))
