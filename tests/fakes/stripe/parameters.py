"""Reads Stripe's form encoding, and holds it to the parameter types of the pinned SDK, which checks none itself."""

import re
import typing
from functools import cache
from typing import NotRequired
from urllib.parse import parse_qsl

from stripe import RequestOptions
from typing_extensions import get_type_hints, is_typeddict


class Refusal(Exception):
    def __init__(self, message, status=400, code=None):
        super().__init__(message)
        self.status, self.code = status, code


def parse(encoded, shape):
    nested = {}
    for key, value in parse_qsl(encoded, keep_blank_values=True):
        *path, last = re.findall(r"[^\[\]]+", key)
        place = nested
        for name in path:
            place = place.setdefault(name, {})
        place[last] = value
    return conform(nested, shape, "")


def conform(value, shape, path):
    origin, arguments = typing.get_origin(shape), typing.get_args(shape)
    if origin is NotRequired:
        return conform(value, arguments[0], path)
    if origin is typing.Union:
        return conform_to_any(value, arguments, path)
    if isinstance(value, dict):
        if is_typeddict(shape):
            return conform_fields(value, shape, path)
        if origin is list:
            return [conform(inner, arguments[0], f"{path}[{index}]") for index, inner in value.items()]
        if origin is dict:
            return value
    elif shape is str or (origin is typing.Literal and value in arguments):
        return value
    elif shape is bool and value.lower() in ("true", "false"):
        return value.lower() == "true"
    elif shape is int and value.isdecimal():
        return int(value)
    raise Refusal(f"Invalid value for {path}")


def conform_to_any(value, shapes, path):
    """The SDK adds `str` to each list of words, for words to come. Stripe takes only the listed ones."""
    if any(typing.get_origin(shape) is typing.Literal and typing.get_args(shape) != ("",) for shape in shapes):
        shapes = [shape for shape in shapes if shape is not str]
    refusals = []
    for shape in shapes:
        try:
            return conform(value, shape, path)
        except Refusal as refusal:
            refusals.append(refusal)
    raise max(refusals, key=lambda refusal: len(str(refusal)))


@cache
def fields_of(shape):
    """Without the SDK's own options, which share the type but never go on the wire."""
    hints = get_type_hints(shape, localns={"StripeContext": object, "Mapping": typing.Mapping}, include_extras=True)
    return {name: hint for name, hint in hints.items() if name not in RequestOptions.__annotations__}


def conform_fields(value, shape, path):
    fields = fields_of(shape)
    if unknown := value.keys() - fields.keys():
        raise Refusal(f"Received unknown parameter: {path}[{min(unknown)}]", code="parameter_unknown")
    required = {name for name, inner in fields.items() if typing.get_origin(inner) is not NotRequired}
    if missing := required - value.keys():
        raise Refusal(f"Missing required param: {path}[{min(missing)}]", code="parameter_missing")
    return {name: conform(inner, fields[name], f"{path}[{name}]") for name, inner in value.items()}
