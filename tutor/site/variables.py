"""Environment variables, for the settings. An empty one counts as unset, and one that cannot be read is refused.

django-environ's own readers would take "$50" for the name of another variable, and "2m" for 2.
"""

import os
from collections.abc import Callable
from decimal import Decimal
from ipaddress import IPv4Network, IPv6Network, ip_network
from typing import TypeVar

from django.core.exceptions import ImproperlyConfigured

Value = TypeVar("Value")
Default = TypeVar("Default")

FLAGS = {"true": True, "yes": True, "on": True, "1": True, "false": False, "no": False, "off": False, "0": False}


def text(name: str, default: str = "") -> str:
    return os.environ.get(name, "").strip() or default


def parsed(name: str, parse: Callable[[str], Value], default: Default, wanted: str) -> Value | Default:
    try:
        return parse(text(name)) if text(name) else default
    except (ValueError, LookupError, ArithmeticError):
        raise ImproperlyConfigured(f"{name} must be {wanted}, and is {text(name)!r}.") from None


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


def networks(name: str) -> list[IPv4Network | IPv6Network]:
    def each_of(written: str) -> list[IPv4Network | IPv6Network]:
        return [ip_network(network) for network in written.replace(",", " ").split()]

    return parsed(name, each_of, [], "networks such as 10.0.0.0/8, with commas between them")
