"""A course's life: made, changed, copied to the next term, archived and deleted."""

from datetime import datetime, timedelta

from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import Sum
from django.shortcuts import get_object_or_404
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts import audit
from accounts.models import Member
from billing.limits import check_pages, require_active
from retrieval import cascade, copying, documents, revisions, versions
from retrieval.models import Collection, Document, DocumentVersion
from retrieval.sharing import Access
from retrieval.storage import stored_pages
from tenants.locks import wait_for_turn
from tenants.problems import Conflict
from tutor.courses.access import Seat
from tutor.courses.models import Course, CourseRole, Enrolment, Group, Kind, Material
from tutor.courses.signals import course_copied


class CourseArchived(Conflict):
    code = "course_archived"


def require_open(course: Course) -> None:
    if course.archived_at:
        raise CourseArchived(_("This course is archived. An instructor can restore it in its settings."))


def keep_from_deletion(course: Course) -> None:
    """Until the transaction ends. Call it before taking any other lock."""
    wait_for_turn("course", course.id, shared=True)
    get_object_or_404(Course, id=course.id)


@transaction.atomic
def create_course(title: str, *, by: Member, description: str = "") -> Course:
    if not by.may_create_courses:
        raise PermissionDenied(_("Only instructors and admins can create a course."))
    require_active()
    course = Course.objects.create(title=title, description=description, collection=Collection.objects.create())
    Enrolment.objects.create(course=course, member=by, role=CourseRole.INSTRUCTOR)
    audit.record("course.created", by=by, target=course)
    return course


@transaction.atomic
def update_course(
    seat: Seat, *, title: str | None = None, description: str | None = None, archived: bool | None = None
) -> Course:
    seat.require_instructor()
    course = seat.course
    changed = {"title": title, "description": description}
    fields = [name for name, value in changed.items() if value not in (None, getattr(course, name))]
    for name in fields:
        setattr(course, name, changed[name])
    if fields:
        require_active()
        audit.record("course.changed", by=seat.member, target=course, fields=[*fields])
    if archived is not None and archived != bool(course.archived_at):
        course.archived_at = timezone.now() if archived else None
        fields.append("archived_at")
        audit.record("course.archived" if archived else "course.restored", by=seat.member, target=course)
    course.save(update_fields=fields)
    revisions.advance(course.collection_id)
    return course


@transaction.atomic
def copy_course(seat: Seat, title: str, *, shift_days: int = 0) -> Course:
    """Documents, groups and settings, with no people. Each document's job then indexes it, from the original."""
    seat.require_instructor()
    course = create_course(title, by=seat.member, description=seat.course.description)
    groups = {group.id: Group(course=course, name=group.name) for group in seat.course.groups.order_by("created_at")}
    Group.objects.bulk_create(groups.values())

    def shifted(moment: datetime | None) -> datetime | None:
        # In local time, so that 09:00 stays 09:00 across a change of the clocks.
        return moment and timezone.localtime(moment) + timedelta(days=shift_days)

    def access_to(original: Document) -> Access:
        release_at = shifted(original.release_at)
        # A key that was released to the last class must not be open to the next from its first day.
        is_open_key = original.material.kind == Kind.ANSWER_KEY and not (release_at and release_at > timezone.now())
        # A group that is gone keeps its id, which admits nobody. Dropping it would admit everybody.
        limited_to = [groups[each].id if each in groups else each for each in original.groups]
        return Access(original.staff_only or is_open_key, limited_to, release_at)

    originals = versions.locked_in_order().filter(collection_id=seat.course.collection_id).select_related("material")
    copies = copying.copy_documents({original: access_to(original) for original in originals}, course.collection)
    materials = [original.material for original in originals if original.id in copies]
    for material in materials:
        material.document, material.course, material.due_at = copies[material.pk], course, shifted(material.due_at)
    Material.objects.bulk_create(materials)
    added = DocumentVersion.objects.filter(document__collection=course.collection).aggregate(n=Sum("pages"))["n"] or 0
    check_pages(lambda: stored_pages() - added, added)
    course_copied.send(Course, original=seat.course, copy=course, documents=copies)
    audit.record("course.copied", by=seat.member, target=course, original=str(seat.course.id))
    return course


@transaction.atomic
def delete_course(seat: Seat) -> None:
    """With its documents, files, enrolments and conversations."""
    seat.require_instructor()
    course, collection = seat.course, seat.course.collection
    wait_for_turn("course", course.id)
    audit.record("course.deleted", by=seat.member, target=course)
    documents.remove(collection.documents.all())
    cascade.delete(Course.objects.filter(id=course.id))
    collection.delete()
