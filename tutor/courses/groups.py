"""The sections of a course."""

from django.db import IntegrityError, transaction
from django.utils.translation import gettext as _

from accounts import audit
from billing.limits import require_active
from retrieval import documents, versions
from retrieval.sharing import AccessChanges
from tenants.problems import Conflict
from tutor.courses.access import Seat
from tutor.courses.models import Group


@transaction.atomic
def create_group(seat: Seat, name: str) -> Group:
    group = save_named(seat, Group(course=seat.course), name)
    audit.record("group.created", by=seat.member, target=group)
    return group


@transaction.atomic
def rename_group(seat: Seat, group: Group, name: str) -> Group:
    save_named(seat, group, name)
    audit.record("group.renamed", by=seat.member, target=group)
    return group


def save_named(seat: Seat, group: Group, name: str) -> Group:
    seat.require_instructor()
    require_active()
    group.name = name
    try:
        group.save()
    except IntegrityError:
        raise Conflict(_("This course already has a group of that name.")) from None
    return group


@transaction.atomic
def delete_group(seat: Seat, group: Group) -> None:
    """A document that only this group could read becomes staff-only, never open to all."""
    seat.require_instructor()
    limited = versions.locked_in_order().filter(collection_id=seat.course.collection_id, groups__contains=[group.id])
    changes = {}
    for document in limited:
        others = [other for other in document.groups if other != group.id]
        changes[document] = AccessChanges(groups=others, staff_only=document.staff_only or not others)
    documents.give_access(changes)
    audit.record("group.deleted", by=seat.member, target=group)
    group.delete()
