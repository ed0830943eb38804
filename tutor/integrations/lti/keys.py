"""The public keys of an LMS, and our own."""

import json
from datetime import timedelta
from typing import Any
from uuid import uuid4

import jwt
import requests
from cryptography.hazmat.primitives.asymmetric import rsa
from django.utils import timezone
from django.utils.translation import gettext as _
from jwt.algorithms import RSAAlgorithm

from accounts.outbound import guarded_session
from tenants.problems import Problem
from tutor.integrations.models import Platform, ToolKey

ALGORITHM = "RS256"
KEPT_FOR = timedelta(hours=1)
# Anyone can name an unknown key, and must not be able to make us call the LMS at will.
LEAST_PAUSE = timedelta(seconds=10)


class KeysUnreadable(Problem):
    status = 502
    code = "lms_keys_unreadable"


def fetch_key_set(address: str) -> str:
    try:
        with guarded_session() as session:
            reply = session.get(address)
        reply.raise_for_status()
        jwt.PyJWKSet.from_dict(reply.json())
    except (requests.RequestException, jwt.PyJWTError, ValueError, TypeError, AttributeError):
        message = _("The LMS's public keys could not be read at %s. Try again, or have an admin check that address.")
        raise KeysUnreadable(message % address) from None
    return json.dumps(reply.json())


def signing_key(platform: Platform, key_id: object) -> jwt.PyJWK | None:
    """A key that we do not know may be one that the LMS has just begun to use."""
    key, age = stored_key(platform, key_id), timezone.now() - platform.key_set_fetched_at
    if age < (KEPT_FOR if key else LEAST_PAUSE):
        return key
    platform.key_set, platform.key_set_fetched_at = fetch_key_set(platform.key_set_url), timezone.now()
    unchanged = Platform.objects.filter(id=platform.id, key_set_url=platform.key_set_url)
    unchanged.update(key_set=platform.key_set, key_set_fetched_at=platform.key_set_fetched_at)
    return stored_key(platform, key_id)


def stored_key(platform: Platform, key_id: object) -> jwt.PyJWK | None:
    return next((key for key in jwt.PyJWKSet.from_json(platform.key_set).keys if key.key_id == key_id), None)


def own_key_set() -> dict[str, Any]:
    return {"keys": [ToolKey.objects.get_or_create(id=1, defaults={"jwk": new_public_key})[0].jwk]}


def new_public_key() -> dict[str, Any]:
    jwk = RSAAlgorithm.to_jwk(rsa.generate_private_key(65537, 2048).public_key(), as_dict=True)
    return {name: jwk[name] for name in ("kty", "n", "e")} | {"kid": uuid4().hex, "alg": ALGORITHM, "use": "sig"}
