"""Who sits in a course, in which role and groups. A `seat` here is the instructor's who acts."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from uuid import UUID

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from django.utils.translation import gettext as _

from accounts import audit
from accounts.credentials import take_turns
from accounts.models import AuditEntry, Member
from billing.limits import require_active
from tenants.problems import Conflict
from tutor.courses.access import Seat
from tutor.courses.models import Course, CourseRole, Enrolment, Group
from tutor.people.members import matching
from tutor.people.removals import forget_removals, removed_from

RANKS = [CourseRole.LEARNER.value, CourseRole.ASSISTANT.value, CourseRole.INSTRUCTOR.value]
Grouping = Enrolment.groups.through


@dataclass(frozen=True)
class Rights:
    role: str
    group_ids: frozenset[UUID] = frozenset()

    def __or__(self, other: "Rights") -> "Rights":
        return Rights(max(self.role, other.role, key=RANKS.index), self.group_ids | other.group_ids)

    def include(self, other: "Rights") -> bool:
        return self | other == self


def rights_of(enrolment: Enrolment) -> Rights:
    return Rights(enrolment.role, frozenset(group.id for group in enrolment.groups.all()))


def find_enrolments(course: Course, q: str = "") -> QuerySet[Enrolment]:
    return course.enrolments.filter(matching(q, "member__")).select_related("member").prefetch_related("groups")


def enrolment_in(seat: Seat, enrolment_id: UUID) -> Enrolment:
    return get_object_or_404(find_enrolments(seat.course), id=enrolment_id)


def vouched_for_in(course: Course) -> set[UUID]:
    """Members who came in by an invitation from this course's staff, confirmed or not."""
    accepted = course.invitations.filter(join_link=None, accepted_by__isnull=False)
    return set(accepted.values_list("accepted_by", flat=True))


def grant(course: Course, rights: Mapping[Member, Rights], *, by: Member) -> None:
    """Enrol these members, or add to what they have. Nothing is taken away. Call `take_turns` first."""
    grant_in_courses({(course.id, member): given for member, given in rights.items()}, by=by)


def grant_in_courses(rights: Mapping[tuple[UUID, Member], Rights], *, by: Member | None = None) -> None:
    """By course id and member. Without `by`, each takes their own seat."""
    courses, members = {course_id for course_id, _member in rights}, {member for _course_id, member in rights}
    found = Enrolment.objects.filter(course__in=courses, member__in=members).prefetch_related("groups")
    seated = {(enrolment.course_id, enrolment.member_id): enrolment for enrolment in found}
    course_of_group = dict(Group.objects.filter(course__in=courses).values_list("id", "course"))
    enrolments, groupings, entries = [], [], []
    for (course_id, member), given in rights.items():
        present = seated.get((course_id, member.id))
        if present and rights_of(present).include(given):
            continue
        enrolment = present or Enrolment(course_id=course_id, member=member)
        enrolment.role = max(enrolment.role, given.role, key=RANKS.index)
        enrolments.append(enrolment)
        groups = [group for group in given.group_ids if course_of_group.get(group) == course_id]
        groupings += [Grouping(enrolment_id=enrolment.id, group_id=group) for group in groups]
        action = "enrolment.changed" if present else "enrolment.created"
        entries.append(audit.entry(action, by=by or member, target=member, course=str(course_id), role=enrolment.role))
    Enrolment.objects.bulk_create(enrolments, update_conflicts=True, unique_fields=["id"], update_fields=["role"])
    Grouping.objects.bulk_create(groupings, ignore_conflicts=True)
    AuditEntry.objects.bulk_create(entries)
    forget_removals({(enrolment.course_id, enrolment.member_id) for enrolment in enrolments})


@transaction.atomic
def enrol(seat: Seat, member_id: UUID, role: str = CourseRole.LEARNER, group_ids: Collection[UUID] = ()) -> Enrolment:
    take_turns()
    require_active()
    require_open(seat.course)
    member = get_object_or_404(Member, id=member_id, is_active=True)
    if seat.course.enrolments.filter(member=member).exists():
        raise Conflict(_("This member is already in the course."))
    require_known(member, seat.course)
    grant(seat.course, {member: Rights(role, groups_of(seat.course, group_ids))}, by=seat.member)
    return find_enrolments(seat.course).get(member=member)


def require_open(course: Course) -> None:
    if course.archived_at:
        raise Conflict(_("This course is archived, so nobody can join it."))


def require_known(member: Member, course: Course) -> None:
    if member.email and not member.email_confirmed and member.id not in vouched_for_in(course):
        message = _("Nobody has confirmed that this account is %s. Invite that address in the new role instead.")
        raise Conflict(message % member.email)


def groups_of(course: Course, group_ids: Collection[UUID]) -> frozenset[UUID]:
    if course.groups.filter(id__in=group_ids).count() != len(set(group_ids)):
        raise ValidationError(_("One of these is not a group of this course."))
    return frozenset(group_ids)


@transaction.atomic
def change_enrolment(
    seat: Seat, enrolment: Enrolment, *, role: str | None = None, group_ids: Collection[UUID] | None = None
) -> None:
    take_turns()
    enrolment.role = enrolment_in(seat, enrolment.id).role
    member, role = enrolment.member, role or enrolment.role
    if RANKS.index(role) > RANKS.index(enrolment.role):
        require_active()
        require_known(member, seat.course)
    if role != CourseRole.INSTRUCTOR:
        keep_an_instructor(seat, enrolment)
    if group_ids is not None:
        enrolment.groups.set(seat.course.groups.filter(id__in=groups_of(seat.course, group_ids)))
    was, enrolment.role = enrolment.role, role
    enrolment.save(update_fields=["role"])
    withdraw_invitations(enrolment)
    groups = sorted(str(group) for group in rights_of(enrolment).group_ids)
    audit.record(
        "enrolment.changed",
        by=seat.member,
        target=member,
        course=str(seat.course.id),
        was=was,
        role=role,
        groups=groups,
    )


@transaction.atomic
def unenrol(seat: Seat, enrolment: Enrolment) -> None:
    take_turns()
    keep_an_instructor(seat, enrolment)
    withdraw_invitations(enrolment)
    if enrolment.member != seat.member:  # Whoever leaves by choice may come back.
        had = {"role": enrolment.role, "group_ids": list(rights_of(enrolment).group_ids)}
        seat.course.removals.update_or_create(member=enrolment.member, defaults=had)
    enrolment.delete()
    audit.record("enrolment.deleted", by=seat.member, target=enrolment.member, course=str(seat.course.id))


@transaction.atomic
def let_back_in(seat: Seat, removal_id: UUID) -> Enrolment:
    """With the role and groups that they had."""
    take_turns()
    removal = get_object_or_404(removed_from(seat.course), id=removal_id)
    require_active()
    require_open(seat.course)
    grant(seat.course, {removal.member: Rights(removal.role, frozenset(removal.group_ids))}, by=seat.member)
    return find_enrolments(seat.course).get(member=removal.member)


def withdraw_invitations(enrolment: Enrolment) -> None:
    """Or an old link would undo the change."""
    enrolment.course.invitations.filter(email=enrolment.member.email or "", accepted_by=None).delete()


def keep_an_instructor(seat: Seat, leaving: Enrolment) -> None:
    others = seat.course.enrolments.filter(role=CourseRole.INSTRUCTOR).exclude(id=leaving.id)
    if not seat.member.is_admin and not others.exists():
        raise Conflict(_("This is the course's only instructor. Make someone else an instructor first."))
