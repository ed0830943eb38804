"""A course id becomes a course only here. A stranger gets 404, and a member without the role 403."""

from dataclasses import dataclass, replace
from uuid import UUID

from django.core.exceptions import PermissionDenied
from django.db.models import Q, QuerySet
from django.http import Http404
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _

from accounts import audit
from accounts.models import Member
from retrieval.audience import Audience, readable_documents
from retrieval.models import Document, IngestJob
from retrieval.queue import with_versions
from tenants.context import current_organization
from tenants.prepared import first, prepared
from tenants.problems import Problem
from tutor.courses.listing import with_progress
from tutor.courses.models import Course, CourseRole, Enrolment, Group, Material
from tutor.courses.preview import previewed_groups


@dataclass(frozen=True)
class Seat:
    """A member's place in a course."""

    member: Member
    course: Course
    role: CourseRole
    # Set when the member looks at the course as a learner of these groups would, whatever their own place.
    as_groups: frozenset[UUID] | None = None
    is_preview: bool = False

    @property
    def is_staff(self) -> bool:
        return self.role != CourseRole.LEARNER

    @property
    def is_instructor(self) -> bool:
        return self.role == CourseRole.INSTRUCTOR

    def audience(self) -> Audience:
        """All that this member may read."""
        organization_id, collection_id = current_organization().id, self.course.collection_id
        if self.is_staff:
            return Audience(organization_id, collection_id, staff=True)
        if self.as_groups is not None:
            return Audience(organization_id, collection_id, groups=self.as_groups)
        return Audience(organization_id, collection_id, groups=frozenset(group_ids_of(self.member.id, self.course.id)))

    def as_learner(self, groups: frozenset[UUID] = frozenset()) -> "Seat":
        return replace(self, role=CourseRole.LEARNER, as_groups=groups)

    def require_staff(self) -> None:
        if not self.is_staff:
            raise PermissionDenied(_("Only the course's staff can do this."))

    def require_instructor(self) -> None:
        if not self.is_instructor:
            raise PermissionDenied(_("Only the course's instructors can do this."))


def every_learner(course: Course) -> Audience:
    return Audience(current_organization().id, course.collection_id)


def courses_of(member: Member) -> QuerySet[Course]:
    return Course.objects.all() if member.is_admin else Course.objects.filter(enrolments__member=member)


def seat_in(member: Member, course_id: UUID) -> Seat:
    """While staff preview the course in their browser, this is a learner's seat."""
    seat = own_seat_in(member, course_id)
    groups = previewed_groups(member, seat.course)
    return replace(seat.as_learner(groups), is_preview=True) if seat.is_staff and groups is not None else seat


@prepared
def course_with(course_id: UUID) -> QuerySet[Course]:
    return Course.objects.filter(id=course_id)


@prepared
def enrolment_of(member_id: UUID, course_id: UUID) -> QuerySet[Enrolment]:
    return Enrolment.objects.select_related("course").filter(member_id=member_id, course_id=course_id)


@prepared
def group_ids_of(member_id: UUID, course_id: UUID) -> QuerySet[Group, UUID]:
    return Group.objects.filter(course_id=course_id, enrolments__member_id=member_id).values_list("id", flat=True)


def own_seat_in(member: Member, course_id: UUID) -> Seat:
    if member.is_admin and (course := first(course_with(course_id))):
        return Seat(member, course, CourseRole.INSTRUCTOR)
    if enrolment := first(enrolment_of(member.id, course_id)):
        return Seat(member, enrolment.course, CourseRole(enrolment.role))
    raise Http404


def staff_seat_in(member: Member, course_id: UUID) -> Seat:
    seat = own_seat_in(member, course_id)
    seat.require_staff()
    return seat


def instructor_seat_in(member: Member, course_id: UUID) -> Seat:
    seat = own_seat_in(member, course_id)
    seat.require_instructor()
    return seat


class NotInCourse(Problem):
    status = 404
    code = "not_found"


def asking_seat_in(member: Member, course_id: UUID, as_member: str | None) -> Seat:
    """The seat whose audience a search or question over the API uses: every learner's, unless it names a member."""
    own = own_seat_in(member, course_id)
    if not as_member:
        return own.as_learner()
    if as_member.lower() in (str(member.id), (member.email or "").lower()):
        return own
    if not own.is_staff:
        raise PermissionDenied(_("Only the course's staff can ask as someone else."))
    try:
        named = Q(id=UUID(as_member))
    except ValueError:
        named = Q(email__iexact=as_member)
    try:
        other = own_seat_in(get_object_or_404(Member, named, is_active=True), course_id)
    except Http404:
        raise NotInCourse(_("as_member names nobody in this course. Give a member's id or email.")) from None
    if (other.is_instructor, other.member.is_admin, other.member.is_owner) > (
        own.is_instructor,
        member.is_admin,
        member.is_owner,
    ):
        raise PermissionDenied(_("You cannot ask as someone who has more rights than you."))
    audit.record("course.asked_as_member", by=member, target=own.course, member=str(other.member.id))
    return other


def documents_of(seat: Seat) -> QuerySet[Document]:
    """Staff also see archives, and uploads that are on their way or have failed."""
    documents = readable_documents(seat.audience()).select_related("material")
    return documents if seat.is_staff else documents.exclude(version=None)


def document_in(seat: Seat, document_id: UUID) -> Document:
    return get_object_or_404(documents_of(seat), id=document_id)


def document_with_progress(seat: Seat, document_id: UUID) -> Document:
    return get_object_or_404(with_progress(documents_of(seat)), id=document_id)


def document_named(seat: Seat, doc_id: str) -> Document:
    # PostgreSQL cannot compare with a NUL, and no stored name holds one.
    return get_object_or_404(with_progress(documents_of(seat)), doc_id=doc_id.replace("\0", "\n"))


def document_for(member: Member, document_id: UUID) -> tuple[Seat, Document]:
    seat = seat_in(member, get_object_or_404(Material, document_id=document_id).course_id)
    return seat, document_in(seat, document_id)


def job_for(member: Member, job_id: UUID) -> tuple[Seat, IngestJob]:
    jobs = IngestJob.objects.select_related("version__document__material")
    job = get_object_or_404(with_versions(jobs), id=job_id)
    return staff_seat_in(member, job.version.document.material.course_id), job


def group_in(seat: Seat, group_id: UUID) -> Group:
    return get_object_or_404(Group, course=seat.course, id=group_id)
