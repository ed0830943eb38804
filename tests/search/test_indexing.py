import math
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import pytest
from django.db import connection

from retrieval.index import api as index
from retrieval.index import compaction, postings, sql
from retrieval.index.maintenance import maintain
from retrieval.index.models import Bundle, Embedding, Generation, Passage, Posting
from retrieval.index.terms import terms
from tenants.context import enter
from tests.database import execute
from tests.live import wait_for
from tests.search.shelf import Shelf, material

LONG = "\n".join(f"PART {number}\nShelf {number} holds the pots of group {number}." for number in range(150))


def test_a_document_is_found_by_its_words_before_it_has_vectors(shelf):
    version = shelf.draft(material("pottery"))
    index.add_passages(version)
    assert shelf.search("respirator").hits == []

    index.publish(version)

    ranking = shelf.search("When do I wear a respirator?")
    assert "respirator" in ranking.hits[0].text
    assert ranking.relevant
    assert not Embedding.objects.exists()


def test_embedding_goes_on_where_it_stopped(shelf, embedded_texts):
    version = shelf.draft(LONG)
    index.add_passages(version)
    assert 0 < index.embed_passages(version, seconds=0) < 1

    index.add_passages(version)
    assert index.embed_passages(version) == 1

    assert len(embedded_texts) == Passage.objects.count() == Embedding.objects.count() == 150


def test_a_version_dropped_while_it_is_embedded_leaves_nothing(shelf):
    version = shelf.draft(LONG)
    index.add_passages(version)

    index.embed_passages(version, lambda share: index.drop_passages(version))

    assert not any(table.objects.exists() for table in (Passage, Embedding, Posting))


def test_a_new_version_embeds_only_what_changed_and_takes_over_at_once(pottery, embedded_texts):
    new = pottery.draft(material("pottery").replace("Tuesdays", "Mondays"), pottery.handbook.document)
    index.add_passages(new)
    index.embed_passages(new)
    assert ["Mondays" in text for text in embedded_texts] == [True]
    assert "Mondays" not in pottery.texts("When is the studio open?")

    index.publish(new)

    assert "Mondays" in pottery.best("When is the studio open?")
    assert "Tuesdays" not in pottery.texts("When is the studio open?")


def test_a_copy_embeds_nothing(pottery, embedded_texts):
    other = Shelf()
    copy = other.draft(material("pottery"), title="Pottery handbook")

    index.copy_passages(pottery.handbook, copy)

    index.publish(copy)
    assert embedded_texts == []
    assert "silica" in other.best("breathing hazards", stages="dense")


def test_deleting_a_document_deletes_its_index(pottery):
    pottery.handbook.document.delete()

    assert not any(table.objects.exists() for table in (Passage, Embedding, Posting))


def test_a_description_finds_its_passage_and_outlives_reindexing(pottery):
    hit = pottery.search("wedging").hits[0]

    index.describe(pottery.handbook, {hit.chunk_id: "The ram's head technique"})
    index.embed_passages(pottery.handbook)
    index.reindex(pottery.collection.id)

    assert pottery.best("ram's head", stages="bm25") == hit.text


def test_scores_are_bm25(pottery):
    passages = {each.id: Counter(terms(each.context + each.text, "en")) for each in Passage.objects.all()}
    mean = sum(counts.total() for counts in passages.values()) / len(passages)

    def bm25(counts):
        for term in terms("dry clay glaze", "en"):
            holders = sum(term in other for other in passages.values())
            idf = math.log(1 + (len(passages) - holders + 0.5) / (holders + 0.5))
            yield idf * counts[term] * 2.2 / (counts[term] + 1.2 * (0.25 + 0.75 * counts.total() / mean))

    hits = pottery.search("dry clay glaze", stages="bm25").hits

    assert len(hits) == 5
    assert [hit.score for hit in hits] == pytest.approx([sum(bm25(passages[hit.chunk_id])) for hit in hits])


def test_the_commonest_terms_are_left_unread_past_the_budget(shelf, monkeypatch):
    monkeypatch.setattr(postings, "MOST_ENTRIES", 100)
    shelf.add(f"{LONG}\nRAKU\nRaku is fired outside.")

    assert [hit.headings for hit in shelf.search("raku pots", stages="bm25").hits] == [("RAKU",)]
    assert len(shelf.search("pots", stages="bm25").hits) == 8


def test_compaction_changes_no_result_and_erases_deleted_words(shelf, monkeypatch):
    monkeypatch.setattr(compaction, "BUNDLE_SEGMENTS", 3)
    versions = [shelf.add(line) for line in material("pottery").splitlines()[1::2]]
    before = shelf.search("dry clay silica")

    maintain()
    assert (Bundle.objects.count(), shelf.search("dry clay silica")) == (2, before)

    next(version for version in versions if "silica" in version.text).document.delete()
    deleted = shelf.search("dry clay silica")
    assert "silica" not in shelf.texts("silica")

    maintain()
    assert shelf.search("dry clay silica") == deleted
    assert sql.run("SELECT FROM index_posting WHERE term = %s", terms("silica", "en")) == []


@pytest.mark.parametrize("step", ["merge", "purge"])
def test_compaction_does_not_deadlock_with_a_reindex_that_deletes_its_generation(school, shelf, monkeypatch, step):
    monkeypatch.setattr(compaction, "BUNDLE_SEGMENTS", 2)
    versions = [shelf.add(text) for text in ("Clay is wedged.", "Glaze is sieved.")]
    generation, deletions = shelf.collection.generations.get(), []

    def delete():
        with enter(school.organization):
            Generation.objects.filter(id=generation.id).delete()
        connection.close()

    def interrupted(write):
        def after_the_deletion_has_begun(*arguments, **options):
            deletions.append(pool.submit(delete))
            wait_for(lambda: execute("SELECT 1 FROM pg_locks WHERE NOT granted"), seconds=30)
            return write(*arguments, **options)

        return after_the_deletion_has_begun

    if step == "merge":
        monkeypatch.setattr(Bundle, "save", interrupted(Bundle.save))
    else:
        maintain()
        versions[0].document.delete()
        monkeypatch.setattr(compaction, "write_bundle", interrupted(compaction.write_bundle))
    with ThreadPoolExecutor() as pool:
        list(compaction.compact(generation))

    assert [deletion.exception() for deletion in deletions] == [None]
    assert not Posting.objects.exists()
