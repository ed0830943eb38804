"""The audit log. It names people and things by id, so erasing them leaves no personal text behind."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass
from datetime import date
from uuid import UUID

from django.apps import apps
from django.db.models import Model, Q, QuerySet
from django.db.models.expressions import RawSQL

from accounts.models import AuditEntry, Member
from accounts.roles import require_admin

# Targets that are shown by name. Others, such as conversations, stay an id: their names are private text.
NAMED_TARGETS = {
    "member": "accounts",
    "apikey": "accounts",
    "organization": "tenants",
    "course": "courses",
    "group": "courses",
    "document": "retrieval",
    "invitation": "people",
}
# Details that hold ids, and of what.
NAMED_DETAILS = {
    "course": "course",
    "original": "course",
    "member": "member",
    "groups": "group",
    "documents": "document",
}
RECENT = 1000


@dataclass(frozen=True)
class Line:
    """An entry, with the names that its ids have today."""

    entry: AuditEntry
    actor: str
    target: str
    details: list[tuple[str, str]]


def record(action: str, *, by: Member | None, target: Model | None = None, **details: object) -> None:
    """Add to the audit log. `action` reads like "document.deleted"; details are JSON, and hold no course text."""
    entry(action, by=by, target=target, **details).save()


def entry(action: str, *, by: Member | None, target: Model | None = None, **details: object) -> AuditEntry:
    """Unsaved, for `bulk_create`."""
    described = f"{target._meta.model_name}:{target.pk}" if target else ""
    return AuditEntry(actor_id=by.id if by else None, action=action, target=described, details=details)


def forget_addresses(member_id: UUID) -> None:
    """Of someone's sign-ins. The database allows this only once they have been erased."""
    signed_in_from = AuditEntry.objects.filter(target=f"member:{member_id}", details__has_key="address")
    signed_in_from.update(details=RawSQL("details - 'address'", []))


def search(
    *,
    by: Member,
    action: str = "",
    email: str = "",
    member: UUID | None = None,
    since: date | None = None,
    until: date | None = None,
) -> QuerySet[AuditEntry]:
    """Newest first. `action` may be a prefix; days are the organization's, and `until` is included."""
    require_admin(by)
    entries = AuditEntry.objects.filter(action__startswith=action).order_by("-id")
    if email:
        member = Member.objects.filter(email=email.lower()).values_list("id", flat=True).first()
        entries = entries if member else entries.none()
    if member:
        entries = entries.filter(Q(actor_id=member) | Q(target=f"member:{member}"))
    if since:
        entries = entries.filter(created_at__date__gte=since)
    return entries.filter(created_at__date__lte=until) if until else entries


def recent_actions() -> list[str]:
    return sorted(set(AuditEntry.objects.order_by("-id").values_list("action", flat=True)[:RECENT]))


def names_of(references: Iterable[str]) -> dict[str, str]:
    """By reference, such as "course:<id>". What has been deleted has no name."""
    wanted = defaultdict(set)
    for reference in references:
        kind, _colon, key = reference.partition(":")
        wanted[kind].add(key)
    return {
        f"{kind}:{row.pk}": row.full_address if isinstance(row, Member) else str(row)
        for kind, app in NAMED_TARGETS.items()
        for row in apps.get_model(app, kind).objects.filter(pk__in=wanted[kind])
    }


def listed(value: object) -> list[object]:
    return value if isinstance(value, list) else [] if value is None else [value]


def references_in(found: AuditEntry) -> Iterator[str]:
    yield found.target
    for name, kind in NAMED_DETAILS.items():
        for key in listed(found.details.get(name)):
            with suppress(ValueError):  # An entry cannot be mended, so an odd one must not break its page.
                yield f"{kind}:{UUID(str(key))}"
    yield from (f"member:{key}" for key in listed(found.actor_id))


def named(entries: Sequence[AuditEntry]) -> list[Line]:
    names = names_of(reference for found in entries for reference in references_in(found))

    def in_words(name: str, value: object) -> str:
        return ", ".join(names.get(f"{NAMED_DETAILS.get(name)}:{each}", str(each)) for each in listed(value))

    return [
        Line(
            found,
            actor=in_words("member", found.actor_id),
            target=names.get(found.target, found.target),
            details=[(name, in_words(name, value)) for name, value in found.details.items() if value is not None],
        )
        for found in entries
    ]
