"""API keys: shown once, stored hashed."""

import secrets

from accounts import audit
from accounts.encryption import digest
from accounts.models import ApiKey, Member, Scope
from tenants.context import current_organization
from tenants.middleware import KEY_PREFIX


def create_key(member: Member, name: str) -> tuple[ApiKey, str]:
    secret = f"{KEY_PREFIX}_{current_organization().slug}_{secrets.token_urlsafe(32)}"
    key = ApiKey.objects.create(member=member, name=name, digest=digest(secret), hint=secret[-4:], scopes=Scope.values)
    audit.record("key.created", by=member, target=key)
    return key, secret


def live_key(secret: str) -> ApiKey | None:
    live = ApiKey.objects.filter(revoked_at=None, member__is_active=True)
    return live.select_related("member").filter(digest=digest(secret)).first()
