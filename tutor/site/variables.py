"""Environment variables, for the settings. An empty one counts as unset, and one that cannot be read is refused.

django-environ's own readers would take "$50" for the name of another variable, and "2m" for 2.
"""

import os
import re
from collections.abc import Callable, Sequence
from decimal import Decimal
from ipaddress import IPv4Network, IPv6Network, ip_network
from typing import TypeVar
from urllib.parse import urlsplit

from django.core.exceptions import ImproperlyConfigured
from django.utils.translation import get_language_info, to_language

Value = TypeVar("Value")
Default = TypeVar("Default")

FLAGS = {"true": True, "yes": True, "on": True, "1": True, "false": False, "no": False, "off": False, "0": False}
ON_SOCKETS = ("postgres", "postgresql", "unix")
WEB_PORTS = {"http": 80, "https": 443}


def text(name: str, default: str = "") -> str:
    """Without quotes around it, which a shell removes and `docker run --env-file` does not."""
    return re.sub(r"""^(["'])(.*)\1$""", r"\2", os.environ.get(name, "").strip()).strip() or default


def parsed(
    name: str, parse: Callable[[str], Value], default: Default, wanted: str, *, quote: bool = True
) -> Value | Default:
    try:
        return parse(text(name)) if text(name) else default
    except (ValueError, LookupError, ArithmeticError):
        shown = f", and is {text(name)!r}" if quote and "@" not in text(name) else ""  # "@" may follow a password.
        raise ImproperlyConfigured(f"{name} must be {wanted}{shown}.") from None


def at_least(least: float, parse: Callable[[str], Value]) -> Callable[[str], Value]:
    def checked(written: str) -> Value:
        if not least <= float(written) < float("inf"):
            raise ValueError
        return parse(written)

    return checked


def count(name: str, default: Default, *, least: int = 0) -> int | Default:
    return parsed(name, at_least(least, int), default, f"a whole number, {least} or more")


def seconds(name: str, default: float) -> float:
    return parsed(name, at_least(0.1, float), default, "a number of seconds, 0.1 or more")


def dollars(name: str, default: int) -> Decimal:
    return parsed(name, at_least(0, Decimal), Decimal(default), "a number of dollars, such as 1200.50")


def flag(name: str, *, default: bool) -> bool:
    return parsed(name, lambda written: FLAGS[written.lower()], default, "true or false")


def networks(name: str, default: str = "") -> list[IPv4Network | IPv6Network]:
    def each_of(written: str) -> list[IPv4Network | IPv6Network]:
        return [ip_network(network) for network in written.replace(",", " ").split()]

    return parsed(name, each_of, each_of(default), "addresses or networks such as 10.0.0.0/8, with commas between them")


def matching(name: str, pattern: str, default: str, wanted: str) -> str:
    """In lower case, however it was typed."""

    def checked(written: str) -> str:
        if not re.fullmatch(pattern, written.lower()):
            raise ValueError
        return written.lower()

    return parsed(name, checked, default, wanted)


def language(name: str, default: str) -> str:
    def known(written: str) -> str:
        get_language_info(to_language(written))
        return to_language(written)

    return parsed(name, known, default, "a language code such as de or pt_BR")


def origin(name: str, default: str) -> str:
    """Spelled as a browser spells it in `Origin`, with which it is compared."""

    def as_browsers_send(written: str) -> str:
        url = urlsplit(written.rstrip("/"))
        if not url.hostname or url.path or url.query or url.fragment or "@" in url.netloc:
            raise ValueError
        host = url.hostname.removesuffix(".").encode("idna").decode()
        if not re.fullmatch(r"[a-z0-9._-]+", host):
            raise ValueError
        return f"{url.scheme}://{host}" + ("" if url.port in (WEB_PORTS[url.scheme], None) else f":{url.port}")

    return parsed(name, as_browsers_send, default, "a scheme and a host with no path, as in https://tutor.example.edu")


def service_url(name: str, schemes: Sequence[str] = ("https", "http"), default: str = "") -> str:
    """It may hold a password, so a refusal never quotes it."""

    def checked(written: str) -> str:
        scheme, rest = written.split("://", 1)
        url = urlsplit(written)
        # An unescaped "/", "?" or "#" in a password ends the host early, and the rest would be quoted in errors.
        if scheme.lower() not in schemes or "#" in rest or "@" in url.path + url.query.partition("=")[0]:
            raise ValueError
        if not url.hostname and not (url.path and scheme.lower() in ON_SOCKETS):
            raise ValueError
        credentials, _, servers = url.netloc.rpartition("@")
        for server in servers.split(","):  # PostgreSQL takes several.
            if urlsplit(f"//{server}").port == 0 or " " in server:
                raise ValueError
        # Celery and Django's cache would take these for a list of servers.
        escaped = credentials.replace(";", "%3B").replace(",", "%2C")
        return f"{scheme.lower()}://{escaped}{rest.removeprefix(credentials)}"

    starts = " or ".join(f"{scheme}://" for scheme in schemes)
    wanted = f"a URL that starts with {starts}. In a password, write / ? # [ ] % as %2F %3F %23 %5B %5D %25"
    return parsed(name, checked, default, wanted, quote=False)
