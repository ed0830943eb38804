"""The sections of a course."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager

from django.db import IntegrityError, transaction
from django.utils.translation import gettext as _

from accounts import audit
from accounts.models import AuditEntry
from billing.limits import require_active
from retrieval import versions
from retrieval.sharing import AccessChanges, give_access, keep_shut
from tenants.problems import Conflict
from tutor.courses.access import Seat
from tutor.courses.models import Group


def create_group(seat: Seat, name: str) -> Group:
    return create_groups(seat, [name])[0]


def create_groups(seat: Seat, names: Iterable[str]) -> list[Group]:
    with naming_groups(seat):
        groups = Group.objects.bulk_create(Group(course=seat.course, name=name) for name in names)
        AuditEntry.objects.bulk_create(audit.entry("group.created", by=seat.member, target=each) for each in groups)
    return groups


def rename_group(seat: Seat, group: Group, name: str) -> Group:
    with naming_groups(seat):
        group.name = name
        group.save()
        audit.record("group.renamed", by=seat.member, target=group)
    return group


@contextmanager
def naming_groups(seat: Seat) -> Iterator[None]:
    with transaction.atomic():
        seat.require_instructor()
        require_active()
        try:
            yield
        except IntegrityError:
            raise Conflict(_("This course already has a group of that name.")) from None


@transaction.atomic
def delete_group(seat: Seat, group: Group) -> None:
    """A document that only this group could read becomes staff-only, never open to all."""
    seat.require_instructor()
    limited = versions.locked_in_order().filter(collection_id=seat.course.collection_id, groups__contains=[group.id])
    changes = {}
    for document in limited:
        others = [other for other in document.groups if other != group.id]
        changes[document] = AccessChanges(groups=others, staff_only=document.staff_only or not others)
    keep_shut([document for document, own in changes.items() if not own["groups"]])
    give_access(changes)
    audit.record("group.deleted", by=seat.member, target=group)
    group.delete()
