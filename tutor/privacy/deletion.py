"""Deleting a whole organization, after a wait in which any owner can change their mind."""

from datetime import datetime, timedelta
from itertools import islice

from django.core.exceptions import ValidationError
from django.core.files.storage import default_storage
from django.db import transaction
from django.template.loader import render_to_string
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts import audit
from accounts.credentials import lock, take_turns
from accounts.mail import send_mail
from accounts.models import Member, Role
from accounts.roles import require_owner
from billing.payments.checkout import close_account
from tenants import chores
from tenants.context import current_organization, enter
from tenants.metrics import client
from tenants.problems import Conflict
from tutor.privacy.models import Keeping

WAIT = timedelta(days=14)
KEYS_AT_ONCE = 500


@transaction.atomic
def request_deletion(confirmation: str, *, by: Member) -> datetime:
    """Everything works as before until the time that this returns. Asking again does not move it."""
    require_owner(lock(by))
    organization = current_organization()
    if confirmation.strip().lower() != organization.slug:
        raise ValidationError({"confirm": _("Type %s to confirm.") % organization.slug})
    if asked_before := Keeping.current().delete_at:
        return asked_before
    delete_at = timezone.now() + WAIT
    Keeping.objects.update_or_create(id=1, defaults={"delete_at": delete_at})
    chores.schedule(delete_if_due, delete_at)
    audit.record("organization.deletion_requested", by=by, target=organization, delete_at=delete_at.isoformat())
    tell_admins(_("%s will be deleted") % organization.name, by, delete_at)
    return delete_at


@transaction.atomic
def cancel_deletion(*, by: Member) -> None:
    require_owner(lock(by))
    delete_at, organization = Keeping.current().delete_at, current_organization()
    if not delete_at:
        return
    if delete_at <= timezone.now():
        raise Conflict(_("The waiting period is over, and the deletion has begun."))
    Keeping.objects.update(delete_at=None)
    audit.record("organization.deletion_cancelled", by=by, target=organization)
    tell_admins(_("%s will not be deleted") % organization.name, by, None)


def tell_admins(subject: str, by: Member, delete_at: datetime | None) -> None:
    organization = current_organization()
    link = organization.url + reverse("privacy:organization")
    context = {"organization": organization, "by": by, "delete_at": delete_at, "link": link}
    body = render_to_string("privacy/deletion_mail.txt", context)
    for admin in Member.objects.filter(role__in=[Role.OWNER, Role.ADMIN], is_active=True).exclude(email=None):
        send_mail(admin.email or "", subject, body)


def delete_if_due() -> None:
    """The chore. Its row goes with the organization's, last of all, so a try that fails part way is made again."""
    with transaction.atomic():
        take_turns()  # With a cancellation that came just in time.
        delete_at = Keeping.current().delete_at
    if not delete_at or delete_at > timezone.now():
        return
    organization = current_organization()
    schema = organization.schema_name
    close_account(organization)
    with enter(None), transaction.atomic():
        organization.delete(force_drop=True)  # type: ignore[call-arg]
        # Dropping the schema has waited for uploads under way, and keeps out new ones.
        delete_folder(schema)
        delete_cache_keys(schema)


def delete_folder(folder: str) -> None:
    try:
        folders, files = default_storage.listdir(folder)
    except FileNotFoundError:
        return
    for name in files:
        default_storage.delete(f"{folder}/{name}")
    for name in folders:
        delete_folder(f"{folder}/{name}")
    default_storage.delete(folder)


def delete_cache_keys(schema: str) -> None:
    keys = client().scan_iter(f"*{schema}*", count=KEYS_AT_ONCE)
    while some := list(islice(keys, KEYS_AT_ONCE)):
        client().unlink(*some)
