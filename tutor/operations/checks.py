"""What `course-tutor check --deploy` adds to Django's own checks."""

from collections.abc import Iterator
from typing import Any
from urllib.parse import urlsplit

from django.conf import settings
from django.core import checks

LOOPBACK = ("localhost", "127.0.0.1", "::1")
SHORTEST_TOKEN = 32


@checks.register(checks.Tags.security, deploy=True)
def unsafe_settings(**kwargs: Any) -> list[checks.CheckMessage]:
    return [checks.Error(fault, hint=remedy, id=f"tutor.E{number:03}") for number, fault, remedy in _faults()]


def _faults() -> Iterator[tuple[int, str, str]]:
    if not settings.HTTPS:
        yield 2, "TUTOR_URL is not https, so passwords and cookies travel in the clear.", "Put a TLS proxy in front."
    for name, address in settings.OUTSIDE_SERVICES.items():
        url = urlsplit(address or "")
        if url.scheme == "http" and url.hostname not in LOOPBACK:
            yield 3, f"{name} sends a secret to another machine in the clear.", "Use an https address."
    encrypts_mail = settings.EMAIL_USE_TLS or settings.EMAIL_USE_SSL
    if settings.EMAIL_HOST_PASSWORD and not encrypts_mail and settings.EMAIL_HOST not in LOOPBACK:
        yield 3, "EMAIL_URL sends its password to another machine in the clear.", "Use smtp+tls:// or smtp+ssl://."
    valkey = urlsplit(settings.REDIS_URL)
    if valkey.hostname and valkey.hostname not in LOOPBACK and not valkey.password:
        yield 4, "REDIS_URL has no password, and whoever can write to the cache can run code here.", "Set a password."
    if 0 < len(settings.METRICS_TOKEN) < SHORTEST_TOKEN:
        yield 5, "TUTOR_METRICS_TOKEN is short enough to guess.", f"Use {SHORTEST_TOKEN} random characters or more."
    if any(network.prefixlen == 0 for network in settings.TRUSTED_PROXIES):
        yield 6, "TUTOR_TRUSTED_PROXIES lets any client forge its address.", "List the addresses of your proxies."
    stored_key = settings.DATA_DIR / "secret_key"
    if stored_key.exists() and stored_key.stat().st_mode & 0o077:
        yield 7, "Other users of this machine can read the secret key.", f"Run: chmod 600 {stored_key}"
    if settings.S3_BUCKET and settings.SECRET_KEY_IS_GENERATED:
        yield 8, "Each machine has generated its own secret key.", "Set TUTOR_SECRET_KEY, the same on all of them."
