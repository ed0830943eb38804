"""The pages where staff look after a course's documents."""

from uuid import UUID

from django.contrib import messages
from django.core.paginator import Paginator
from django.db.models import Count, Q
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.utils.translation import gettext as _
from django.utils.translation import ngettext
from django.views.decorators.http import require_POST, require_safe

from accounts.forms import refusals_shown_on
from accounts.roles import member_of
from retrieval import versions
from retrieval.models import UNFINISHED, Document, Status
from retrieval.readers import limits
from retrieval.readers.api import ACCEPTED_SUFFIXES
from tenants.problems import Problem
from tutor.courses import documents
from tutor.courses.access import (
    Seat,
    document_in,
    document_with_progress,
    documents_of,
    instructor_seat_in,
    staff_seat_in,
)
from tutor.courses.forms import DetailsForm, DocumentForm, NoteForm, SelectionForm, initial_details
from tutor.courses.listing import matching, with_progress
from tutor.courses.models import Course, Kind, Visibility
from tutor.courses.signals import context_lines_wanted
from tutor.site.posting import form_page, posted

PER_PAGE = 50
VIEWS = {"failed": Q(job__status=Status.FAILED), "busy": Q(job__status__in=UNFINISHED), "staff": Q(staff_only=True)}


@require_safe
def document_list(request: HttpRequest, course_id: UUID) -> HttpResponse:
    seat = staff_seat_in(member_of(request), course_id)
    words, view = request.GET.get("q", ""), request.GET.get("show", "")
    shown = matching(documents_of(seat).filter(VIEWS.get(view, Q())), words).order_by("-created_at")
    counts = {name: Count("id", filter=condition) for name, condition in VIEWS.items()}
    context = {
        "seat": seat,
        "page": Paginator(with_progress(shown), PER_PAGE).get_page(request.GET.get("page")),
        "counts": documents_of(seat).aggregate(all=Count("id"), **counts),
        "groups": list(seat.course.groups.order_by("name")),
        "words": words,
        "view": view,
    }
    if request.headers.get("HX-Request"):
        return render(request, "courses/document_table.html", context)
    context |= {"form": DetailsForm(seat.course), "suffixes": ",".join(sorted(ACCEPTED_SUFFIXES))}
    context["most_megabytes"] = limits.FILE_BYTES // limits.MB
    return render(request, "courses/documents.html", context)


@require_POST
def upload(request: HttpRequest, course_id: UUID) -> HttpResponse:
    """The page's script sends one file at a time, and shows a refusal beside it."""
    seat = instructor_seat_in(member_of(request), course_id)
    scripted = request.headers.get("X-Requested-With") == "fetch"
    form = DetailsForm(seat.course, request.POST)
    if not form.is_valid():
        raise Problem(" ".join(f"{field.label}: {error}" for field in form for error in field.errors))
    if not (files := request.FILES.getlist("files")):
        raise Problem(_("Choose a file first."))
    for file in files:
        try:
            job = documents.upload_document(seat, file, **form.details())
            if "context_lines" in request.POST:
                context_lines_wanted.send(Course, seat=seat, document=document_in(seat, job.version.document_id))
        except Problem as refusal:
            if scripted:
                raise
            messages.error(request, f"{file.name}: {refusal}")
    return HttpResponse(status=204) if scripted else redirect("courses:documents", course_id)


@require_POST
def change_several(request: HttpRequest, course_id: UUID) -> HttpResponse:
    seat = instructor_seat_in(member_of(request), course_id)
    form = SelectionForm(documents_of(seat), request.POST)
    if not form.is_valid():
        messages.error(request, _("Tick the documents first. Some may have been deleted since the page was loaded."))
        return redirect("courses:documents", course_id)
    chosen, action = form.cleaned_data["documents"], form.cleaned_data["action"]
    if action == Visibility.LEARNERS and chosen.filter(material__kind=Kind.ANSWER_KEY, staff_only=True).exists():
        # Ticking every row is the usual way to share a course's files.
        messages.warning(request, _("Answer keys were left as they are. To release one, edit it by itself."))
        chosen = chosen.exclude(material__kind=Kind.ANSWER_KEY)
    if action == "delete":
        documents.delete_documents(seat, *chosen)
    else:
        documents.set_visibility(seat, list(chosen), action)
    done = ngettext("Done for %d document.", "Done for %d documents.", len(chosen))
    messages.success(request, done % len(chosen))
    return redirect("courses:documents", course_id)


@form_page
def details(request: HttpRequest, course_id: UUID, document_id: UUID) -> HttpResponse:
    seat = staff_seat_in(member_of(request), course_id)
    document = document_with_progress(seat, document_id)
    form = DocumentForm(seat.course, posted(request), initial=initial_details(document))
    if form.is_valid():
        documents.update_document(seat, document, **form.details())
        messages.success(request, _("Saved. The change is in effect."))
        return redirect("courses:documents", course_id)
    context = {"seat": seat, "document": document, "form": form, "groups": list(seat.course.groups.order_by("name"))}
    return render(request, "courses/document.html", context)


@form_page
def note(request: HttpRequest, course_id: UUID, document_id: UUID | None = None) -> HttpResponse:
    seat = instructor_seat_in(member_of(request), course_id)
    document = document_in(seat, document_id) if document_id else None
    initial = initial_details(document) | {"content": typed_text(document)} if document else {}
    form = NoteForm(seat.course, posted(request), initial=initial)
    if form.is_valid():
        keeps_name = "title" not in form.changed_data
        source = document.source if document and keeps_name else f"{form.cleaned_data['title']}.md"
        doc_id = document.doc_id if document else None
        with refusals_shown_on(form):
            documents.write_note(seat, source, form.cleaned_data["content"], doc_id=doc_id, **form.details())
            return redirect("courses:documents", course_id)
    return render(request, "courses/note.html", {"seat": seat, "document": document, "form": form})


def typed_text(document: Document) -> str:
    if not document.material.is_note:
        raise Http404
    with versions.without_text(document.id).get(job=document.job_id).file.open("rb") as file:
        return file.read().decode()


def managed(request: HttpRequest, course_id: UUID, document_id: UUID) -> tuple[Seat, Document]:
    seat = instructor_seat_in(member_of(request), course_id)
    return seat, document_in(seat, document_id)


@require_POST
def replace(request: HttpRequest, course_id: UUID, document_id: UUID) -> HttpResponse:
    seat, document = managed(request, course_id, document_id)
    try:
        if not (file := request.FILES.get("file")):
            raise Problem(_("Choose a file first."))
        if documents.upload_document(seat, file, doc_id=document.doc_id).id == document.job_id:
            messages.info(request, _("That file is the same as the one here, so nothing changed."))
    except Problem as refusal:
        messages.error(request, str(refusal))
    return redirect("courses:document", course_id, document_id)


@require_POST
def cancel(request: HttpRequest, course_id: UUID, document_id: UUID) -> HttpResponse:
    documents.cancel_upload(*managed(request, course_id, document_id))
    return redirect("courses:documents", course_id)


@require_POST
def retry(request: HttpRequest, course_id: UUID, document_id: UUID) -> HttpResponse:
    documents.retry_upload(*managed(request, course_id, document_id))
    return redirect("courses:documents", course_id)


@require_POST
def delete(request: HttpRequest, course_id: UUID, document_id: UUID) -> HttpResponse:
    documents.delete_documents(*managed(request, course_id, document_id))
    messages.success(request, _("The document is deleted, and the tutor no longer uses it."))
    return redirect("courses:documents", course_id)
