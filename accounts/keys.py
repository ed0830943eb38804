"""API keys: shown once, stored hashed."""

import secrets
from collections.abc import Collection
from datetime import datetime, timedelta

from django.core.exceptions import PermissionDenied
from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts import audit
from accounts.credentials import require_still_signed_in
from accounts.encryption import digest
from accounts.links import check_expiry
from accounts.models import ApiKey, Member, Scope
from accounts.roles import require_authority
from tenants.context import current_organization
from tenants.middleware import KEY_PREFIX
from tenants.prepared import first, prepared

# Coarse, so that a busy key does not write on every call.
LAST_USED_PRECISION = timedelta(minutes=5)


@transaction.atomic
def create_key(
    member: Member,
    name: str,
    *,
    scopes: Collection[str] = tuple(Scope),
    expires_at: datetime | None = None,
    calls_per_minute: int | None = None,
) -> tuple[ApiKey, str]:
    check_expiry(expires_at)
    secret = f"{KEY_PREFIX}_{current_organization().slug}_{secrets.token_urlsafe(32)}"
    key = ApiKey.objects.create(
        member=member,
        name=name,
        digest=digest(secret),
        hint=secret[-4:],
        scopes=[scope for scope in Scope.values if scope in scopes],
        expires_at=expires_at,
        calls_per_minute=calls_per_minute,
    )
    audit.record("key.created", by=member, target=key, scopes=key.scopes)
    return key, secret


@transaction.atomic
def derive_key(
    parent: ApiKey,
    name: str,
    *,
    scopes: Collection[str] | None = None,
    expires_at: datetime | None = None,
    calls_per_minute: int | None = None,
) -> tuple[ApiKey, str]:
    """A key made with a key allows no more, and lasts no longer, than that one."""
    require_still_signed_in(parent.member)
    if not set(scopes or ()) <= set(parent.scopes):
        raise PermissionDenied(_("A key cannot make a key with scopes that it lacks."))
    return create_key(
        parent.member,
        name,
        scopes=scopes or parent.scopes,
        expires_at=min(filter(None, (expires_at, parent.expires_at)), default=None),
        calls_per_minute=min(filter(None, (calls_per_minute, parent.calls_per_minute)), default=None),
    )


def keys_seen_by(member: Member) -> QuerySet[ApiKey]:
    keys = ApiKey.objects.filter(revoked_at=None).select_related("member")
    return keys if member.is_admin else keys.filter(member=member)


@transaction.atomic
def revoke_key(key: ApiKey, *, by: Member) -> None:
    if key.member != by:
        require_authority(by, over=key.member)
    ApiKey.objects.filter(id=key.id).update(revoked_at=timezone.now())
    audit.record("key.revoked", by=by, target=key)


@prepared
def unrevoked(digest: str) -> QuerySet[ApiKey]:
    return ApiKey.objects.filter(digest=digest, revoked_at=None, member__is_active=True).select_related("member")


def live_key(secret: str) -> ApiKey | None:
    key, now = first(unrevoked(digest(secret))), timezone.now()
    if not key or key.is_expired:
        return None
    if not key.last_used_at or key.last_used_at < now - LAST_USED_PRECISION:
        ApiKey.objects.filter(id=key.id).update(last_used_at=now)
    return key
