from datetime import timedelta

import numpy as np
import pytest
from django.core.management import CommandError, call_command
from django.utils import timezone

from retrieval.index import api as index
from retrieval.index import sql, vectors
from retrieval.index.checks import check_generations
from retrieval.index.inference import loading
from retrieval.index.maintenance import maintain
from retrieval.index.models import Generation
from retrieval.index.scope import scope_of
from tenants.models import Chore
from tests.documents import add_document
from tests.search.shelf import Shelf, material


class Rotated:
    """A real model's vectors in another space, of any size from 384 up."""

    def __init__(self, model, size):
        self.model = model
        self.rotation = np.linalg.qr(np.random.default_rng(size).normal(size=(size, 384)))[0].T

    def embed(self, texts, *, as_query=False):
        return self.model.embed(texts, as_query=as_query) @ self.rotation


class Crowded(Rotated):
    """Like E5 and its kind, it gives even unrelated texts a cosine of about 0.75."""

    def embed(self, texts, *, as_query=False):
        return np.pad(self.model.embed(texts) / 2, [(0, 0), (0, 1)], constant_values=0.75**0.5)


class Prefixed(Rotated):
    """Like E5 again, it puts any two questions close together, for being questions."""

    def embed(self, texts, *, as_query=False):
        lean = 0.6 * as_query
        return np.pad(self.model.embed(texts) * (1 - lean**2) ** 0.5, [(0, 0), (0, 1)], constant_values=lean)


class Scattered:
    """Texts that hold "far" lie away from all the others."""

    generator = np.random.default_rng(0)

    def embed(self, texts, *, as_query=False):
        points = self.generator.normal(size=(len(texts), 8))
        points[:, 0] = [-4 if "far" in text else 4 for text in texts]
        return points / np.linalg.norm(points, axis=1, keepdims=True)


@pytest.fixture
def shelf(school, settings, monkeypatch):
    model = loading.embedder(settings.SEARCH_EMBEDDER)
    others = {"wide": Rotated(model, 768), "narrow": Rotated(model, 384), "crowded": Crowded(model, 384)}
    for name, other in (others | {"scattered": Scattered(), "prefixed": Prefixed(model, 384)}).items():
        monkeypatch.setitem(loading.loaded, ("embedder", name), other)
    return Shelf()


def sections(word, count):
    return "\n".join(f"PART {number}\nThis is the {word} one." for number in range(count))


def test_a_filtered_graph_search_is_neither_short_nor_capped(shelf, settings, monkeypatch):
    settings.SEARCH_EMBEDDER = "scattered"
    monkeypatch.setattr(vectors, "MOST_SCANNED", 10)
    shelf.add(sections("near", 2000), staff_only=True)
    shelf.add(sections("far", 12))
    maintain()
    question = Scattered().embed(["near"])[0]

    for audience, count in ((shelf.learners, 8), (shelf.staff, 100)):
        with sql.snapshot():
            sql.run("SET LOCAL enable_sort = off")
            scope = scope_of(audience, None)
            found = vectors.nearest(scope, question, count)
            walks = sql.run("SELECT pg_stat_get_xact_numscans(%s::regclass)", [f"index_graph_{scope.generation.id}"])
            assert walks[0][0] > 0
            assert len(found) == count
            assert set(found) == set(vectors.nearest(scope, question, count, exact=True))

    shelf.collection.delete()
    maintain()
    assert sql.run("SELECT FROM pg_indexes WHERE indexname LIKE 'index_graph%%'") == []


def test_a_hundred_results_are_a_hundred(shelf):
    shelf.add(sections("near", 150))

    assert len(shelf.search("something else", top_k=100).hits) == 100


def test_the_old_model_serves_until_the_new_one_has_everything(shelf, settings):
    shelf.add(material("pottery"))
    shelf.add("Raku pots are pulled from the kiln while hot.")

    for model in ("wide", "narrow"):
        old, served, uploads = shelf.search("clay").index_version, set(), [f"Shelf {model} holds the teapots."]
        settings.SEARCH_EMBEDDER = model
        assert [warning.id for warning in check_generations(["default"])] == ["index.W001"]

        def meanwhile(share, served=served, uploads=uploads):
            served.add(shelf.search("clay").index_version)
            assert "silica" in shelf.best("breathing hazards", stages="dense")
            if uploads:
                shelf.add(uploads.pop())

        index.reindex(shelf.collection.id, progress=meanwhile)

        assert served == {old}
        assert shelf.search("clay").index_version.startswith(model)
        assert "silica" in shelf.best("breathing hazards", stages="dense")
        assert f"Shelf {model}" in shelf.texts("teapots", stages="dense")
        assert check_generations(["default"]) == []


def test_reindexing_survives_a_kill_and_rolls_back_with_later_changes(shelf):
    shelf.add(material("pottery"))
    raku = shelf.add("Raku pots are pulled from the kiln while hot.")
    old = shelf.search("clay").index_version

    def killed(share):
        raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        index.reindex(shelf.collection.id, embedder="wide", progress=killed)
    [begun] = Generation.objects.get(role="shadow").segments.all()
    assert begun in index.reindex(shelf.collection.id, embedder="wide").segments.all()

    index.drop_passages(raku)
    shelf.add("The teapots stand by the window.")
    index.roll_back(shelf.collection.id)

    assert shelf.search("clay").index_version == old
    assert "window" in shelf.best("teapots")
    assert "Raku" not in shelf.texts("raku")


def test_the_replaced_index_is_deleted_in_time_though_nothing_else_changes(shelf):
    shelf.add(material("pottery"))
    Chore.objects.all().delete()

    index.reindex(shelf.collection.id, embedder="wide")

    assert Chore.objects.filter(due_at__gt=timezone.now() + timedelta(days=13)).exists()


def test_a_worse_index_does_not_take_over(shelf):
    shelf.add(material("pottery"))
    old = shelf.search("clay").index_version

    def gate(collection_id):
        return not shelf.search("clay", role="shadow").index_version.startswith("wide")

    with pytest.raises(index.CannotReindex, match="golden set"):
        index.reindex(shelf.collection.id, embedder="wide", gate=gate)

    assert shelf.search("clay").index_version == old


def test_the_command_rebuilds_what_is_out_of_date(school, shelf, settings, capsys):
    add_document(school, "handbook.txt", material("pottery"))
    with pytest.raises(CommandError, match="kept their index"):
        call_command("reindex", "north", "Pottery 101", "--roll-back")
    settings.SEARCH_EMBEDDER = "wide"

    for arguments in ([], [], ["--roll-back"]):
        call_command("reindex", "north", *arguments)

    _, rebuilt, rolled_back = capsys.readouterr().out.splitlines()
    assert rebuilt.startswith("north, Pottery 101: now served by wide")
    assert "MiniLM" in rolled_back


def test_a_new_chunker_leaves_a_course_on_the_model_that_it_was_given(school, shelf, capsys):
    add_document(school, "handbook.txt", material("pottery"))
    call_command("reindex", "north", "Pottery 101", "--embedder", "wide")
    Generation.objects.update(chunker=0)

    call_command("reindex", "north")
    call_command("reindex", "north", "Pottery 101")

    _, kept, given_up = capsys.readouterr().out.splitlines()
    assert "now served by wide" in kept
    assert "wide" not in given_up


def test_likeness_means_the_same_under_a_model_whose_cosines_are_all_high(shelf, settings):
    texts = ["When is the final exam?", "What is the date of the final?", "I want to glaze my teapot."]
    plain = index.embed(shelf.learners, texts)[0]
    settings.SEARCH_EMBEDDER = "crowded"

    crowded, name = index.embed(shelf.learners, texts)

    assert name == "crowded"
    assert crowded @ crowded.T == pytest.approx(plain @ plain.T, abs=0.1)


def test_a_new_subject_is_not_taken_for_the_old_by_a_model_that_finds_all_questions_alike(shelf, settings):
    settings.SEARCH_EMBEDDER = "prefixed"
    shelf.add(material("pottery"))
    history = [{"role": "user", "content": "How hot does the kiln get in a glaze firing?"}]

    def help_for(question):
        return shelf.search(question, history=history).margin - shelf.search(question).margin

    assert help_for("Kiln cooling times overnight") > 2
    assert help_for("Football league tables") < 1
