"""A scope is remembered between searches, and must never outlast the rows that it was listed from."""

from datetime import timedelta
from uuid import uuid4

import pytest
from django.db import connection, transaction
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from retrieval.index import compaction
from retrieval.index.api import Filters
from retrieval.index.maintenance import maintain
from retrieval.models import Document
from tests.search.shelf import Shelf

RAKU = "Raku pots are pulled from the kiln while hot."


@pytest.fixture
def shelf(school):
    shelf = Shelf()
    shelf.add("Teapots stand by the window.")
    shelf.add(RAKU, doc_id="raku", metadata={"week": 1})
    assert RAKU in shelf.texts("raku")
    return shelf


def raku():
    return Document.objects.filter(doc_id="raku")


def test_documents_are_not_listed_again_while_nothing_changes(shelf):
    with CaptureQueriesContext(connection) as queries:
        assert "Teapots" in shelf.best("teapots")

    assert not [query for query in queries if "staff_only" in query["sql"]]


@pytest.mark.parametrize(
    "change",
    [
        {"staff_only": True},
        {"groups": [uuid4()]},
        {"release_at": timezone.now() + timedelta(days=1)},
        {"version": None},
    ],
    ids=lambda change: next(iter(change)),
)
def test_a_change_that_no_code_announces_counts_at_once(shelf, change):
    raku().update(**change)

    assert RAKU not in shelf.texts("raku")


def test_and_so_does_one_that_is_not_committed_yet_until_it_is_rolled_back(shelf):
    with transaction.atomic():
        raku().update(staff_only=True)
        assert RAKU not in shelf.texts("raku")
        transaction.set_rollback(True)

    assert RAKU in shelf.texts("raku")


def test_a_release_time_counts_when_it_comes(shelf, monkeypatch):
    later = timezone.now() + timedelta(hours=1)
    raku().update(release_at=later)
    assert RAKU not in shelf.texts("raku")

    monkeypatch.setattr(timezone, "now", lambda: later)

    assert RAKU in shelf.texts("raku")


def test_each_filter_has_a_scope_of_its_own(shelf):
    assert shelf.texts("raku", filters=Filters(metadata={"week": 1})) == RAKU
    assert shelf.texts("raku", filters=Filters(metadata={"week": "1"})) == ""


def test_words_are_still_found_once_their_postings_are_merged(shelf, monkeypatch):
    monkeypatch.setattr(compaction, "BUNDLE_SEGMENTS", 2)

    maintain()

    assert shelf.texts("raku", stages="bm25") == RAKU
