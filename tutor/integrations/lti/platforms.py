"""What admins do with an LMS's registration."""

from typing import Any
from uuid import UUID

from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import QuerySet
from django.shortcuts import get_object_or_404
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts import audit
from accounts.credentials import take_turns
from accounts.models import Member
from accounts.outbound import AddressRefused
from accounts.roles import require_admin
from accounts.sessions import sign_out
from accounts.sso import require_plain
from billing.limits import require_active
from retrieval import cascade
from tutor.integrations.lti.keys import KeysUnreadable, fetch_key_set
from tutor.integrations.lti.products import usual_addresses
from tutor.integrations.models import LmsCourse, Platform, spellings_of


def platforms_seen_by(admin: Member) -> QuerySet[Platform]:
    require_admin(admin)
    return Platform.objects.order_by("created_at")


def platform_seen_by(admin: Member, platform_id: UUID) -> Platform:
    return get_object_or_404(platforms_seen_by(admin), id=platform_id)


def lms_courses_of(platform: Platform) -> QuerySet[LmsCourse]:
    return platform.courses.select_related("course").order_by("-created_at")


def lms_course_seen_by(admin: Member, platform_id: UUID, lms_course_id: UUID) -> LmsCourse:
    return get_object_or_404(lms_courses_of(platform_seen_by(admin, platform_id)), id=lms_course_id)


def barred_from(platform: Platform) -> QuerySet[Member]:
    return Member.objects.filter(lms_identities__platform=platform, lms_identities__barred=True, is_active=False)


def save_platform(platform: Platform, *, by: Member, **fields: Any) -> Platform:
    """Register an LMS, or change a registration. Its key set is fetched, to check the address."""
    require_admin(by)
    require_active()
    is_new = platform._state.adding
    if not is_new and fields.get("issuer", platform.issuer) not in spellings_of(platform.issuer):
        # Its people's ids would come to mean other people.
        raise ValidationError({"issuer": _("The issuer cannot change. Register the other LMS separately.")})
    for name, value in fields.items():
        setattr(platform, name, value)
    platform.deployment_ids = list(dict.fromkeys(platform.deployment_ids))
    require_plain(client_id=platform.client_id, deployment_ids="".join(platform.deployment_ids))
    fill_in_addresses(platform)
    try:
        platform.key_set, platform.key_set_fetched_at = fetch_key_set(platform.key_set_url), timezone.now()
    except (AddressRefused, KeysUnreadable) as refusal:
        raise ValidationError({"key_set_url": str(refusal)}) from None
    with transaction.atomic():
        take_turns()
        if platforms_called(platform.issuer).filter(client_id=platform.client_id).exclude(id=platform.id).exists():
            raise ValidationError({"client_id": _("This LMS is already registered with that client ID.")})
        platform.save()
        action = "lms.registered" if is_new else "lms.changed"
        audit.record(action, by=by, target=platform, issuer=platform.issuer, deployments=platform.deployment_ids)
    return platform


def platforms_called(issuer: str) -> QuerySet[Platform]:
    return Platform.objects.filter(issuer__in=spellings_of(issuer))


def fill_in_addresses(platform: Platform) -> None:
    usual = usual_addresses(platform.product, platform.issuer)
    for name in ("auth_url", "key_set_url"):
        address = getattr(platform, name) or usual.get(name, "")
        if not address.lower().startswith(("https://", "http://")):
            raise ValidationError({name: _("Enter the https address that your LMS gives for this.")})
        setattr(platform, name, address)


@transaction.atomic
def remove_platform(platform: Platform, *, by: Member) -> None:
    """Those who came in through it are signed out. Their accounts and the courses stay."""
    require_admin(by)
    take_turns()
    sign_out(set(platform.identities.values_list("member", flat=True)))
    audit.record("lms.removed", by=by, target=platform, issuer=platform.issuer)
    cascade.delete(Platform.objects.filter(id=platform.id))


@transaction.atomic
def lift_bar(platform: Platform, member_id: UUID, *, by: Member) -> None:
    """Their next launch makes a new account."""
    require_admin(by)
    member = get_object_or_404(barred_from(platform), id=member_id)
    platform.identities.filter(member=member).delete()
    audit.record("lms.bar_lifted", by=by, target=member)
