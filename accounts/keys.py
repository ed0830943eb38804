"""API keys: shown once, stored hashed."""

import hashlib
import secrets

from accounts import audit
from accounts.models import ApiKey, Member
from tenants.context import current_organization
from tenants.middleware import KEY_PREFIX


def digest(secret: str) -> str:
    # A random secret of this length needs no slow hash.
    return hashlib.sha256(secret.encode()).hexdigest()


def create_key(member: Member, name: str) -> tuple[ApiKey, str]:
    secret = f"{KEY_PREFIX}_{current_organization().slug}_{secrets.token_urlsafe(32)}"
    key = ApiKey.objects.create(member=member, name=name, digest=digest(secret))
    audit.record("key.created", by=member, target=key)
    return key, secret


def live_key(secret: str) -> ApiKey | None:
    live = ApiKey.objects.filter(revoked_at=None, member__is_active=True)
    return live.select_related("member").filter(digest=digest(secret)).first()
