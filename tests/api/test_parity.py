"""Whatever a person can do in the browser has an endpoint. A new page needs a line in pages.toml."""

import tomllib
from pathlib import Path

from django.conf import settings
from django.urls import get_resolver
from drf_spectacular.generators import SchemaGenerator

TABLE = tomllib.loads(Path(__file__).with_name("pages.toml").read_text())


def pages(patterns, prefix="/", namespace=""):
    for entry in patterns:
        address = prefix + str(entry.pattern)
        if hasattr(entry, "url_patterns"):
            yield from pages(entry.url_patterns, address, f"{entry.namespace}:" if entry.namespace else namespace)
        elif not hasattr(entry.callback, "cls") and not address.startswith(tuple(TABLE["browser_only"])):
            yield f"{namespace}{entry.name}"


def test_every_page_names_its_calls():
    assert set(pages(get_resolver(settings.ROOT_URLCONF).url_patterns)) == set(TABLE["calls"])


def test_every_named_call_is_in_the_schema():
    paths = SchemaGenerator().get_schema(public=True)["paths"]
    offered = {f"{method.upper()} {path.removeprefix('/api/v1')}" for path in paths for method in paths[path]}
    named = {call.replace(" c/", " /courses/{course_id}/") for calls in TABLE["calls"].values() for call in calls}
    assert named - offered == set()
