"""Questions in other languages on an English course."""

import threading

import pytest

from retrieval.index import api as index
from retrieval.index import bridging, compaction
from retrieval.index.inference import loading
from retrieval.index.maintenance import maintain
from retrieval.index.models import Bundle, Generation
from tests.search.shelf import Shelf

SPANISH = "¿Qué días abre el taller?"


class Download:
    """Stands in for fetching the multilingual embedder: it ends when the test lets it, and can fail."""

    def __init__(self, model):
        self.model, self.tries, self.may_end = model, 0, threading.Event()

    def __call__(self, kind, name):
        self.tries += 1
        self.may_end.wait(30)
        if not self.model:
            raise loading.ModelUnavailable("No connection.")
        return self.model


@pytest.fixture(autouse=True)
def models(settings):
    index.warm_up()
    loading.reranker(settings.SEARCH_MULTILINGUAL_RERANKER)
    return loading.embedder(settings.SEARCH_MULTILINGUAL_EMBEDDER)


@pytest.fixture
def download(models, settings, monkeypatch):
    settings.SEARCH_MULTILINGUAL_EMBEDDER = "far away"
    download = Download(models)
    monkeypatch.setattr(loading, "build", download)
    monkeypatch.setattr(loading, "loaded", dict(loading.loaded))
    monkeypatch.setattr(bridging, "fetches", {})
    return download


def test_english_material_answers_a_question_in_another_language(pottery):
    pottery.search("How do vaccines work?")
    assert Generation.objects.count() == 1

    ranking = pottery.search(SPANISH)
    assert "Tuesdays" in ranking.hits[0].text
    assert ranking.relevant

    pottery.add("The final exam takes place in February.")
    pottery.add("The final exam asks about zirconium.", staff_only=True)
    assert "February" in pottery.best("Когда будет экзамен?")
    assert "zirconium" not in pottery.texts("Когда будет экзамен?")


def test_a_large_course_says_that_it_is_being_prepared_for_other_languages(pottery, monkeypatch):
    monkeypatch.setattr(bridging, "MOST_WHILE_WAITING", 1)

    with pytest.raises(index.SearchFailed, match="being prepared"):
        pottery.search(SPANISH)

    maintain()
    assert "Tuesdays" in pottery.best(SPANISH)


def test_sentences_are_judged_by_a_model_that_reads_the_question(pottery):
    question = "В какие дни открыта мастерская?"
    sentences = ["The workshop is open on Tuesdays and Thursdays.", "Dry clay dust harms the lungs."]
    pottery.search(question)

    answer, other = index.relevance(pottery.learners, question, sentences)

    assert answer > max(0, other)


def test_nobody_waits_for_a_slow_download_and_it_goes_on(pottery, download, monkeypatch):
    monkeypatch.setattr(bridging, "SECONDS_FOR_MODELS", 0)

    for _ in range(2):
        with pytest.raises(index.SearchFailed, match="being prepared"):
            pottery.search(SPANISH)
    assert "Tuesdays" in pottery.best("When is the studio open?")

    download.may_end.set()
    assert "Tuesdays" in pottery.best(SPANISH, patient=True)
    assert download.tries == 1


def test_a_failed_download_is_not_tried_again_by_every_question(pottery, download, models, monkeypatch):
    download.model = None
    download.may_end.set()

    for _ in range(3):
        with pytest.raises(index.SearchFailed, match="Ask in English"):
            pottery.search(SPANISH)
    assert (download.tries, Generation.objects.count()) == (1, 1)

    download.model = models
    monkeypatch.setattr(bridging, "SECONDS_BETWEEN_TRIES", 0)
    assert "Tuesdays" in pottery.best(SPANISH)


def test_one_asker_at_a_time_builds_and_an_open_bridge_needs_no_turn(pottery, monkeypatch):
    monkeypatch.setattr(bridging, "SECONDS_BEHIND_ANOTHER", 0)

    with bridging.one_asker, pytest.raises(index.SearchFailed, match="being prepared"):
        pottery.search(SPANISH)
    pottery.search(SPANISH)

    with bridging.one_asker:
        assert "Tuesdays" in pottery.best(SPANISH)


def test_what_the_english_models_found_is_used_while_the_bridge_is_closed(pottery, monkeypatch):
    monkeypatch.setattr(bridging, "SECONDS_BEHIND_ANOTHER", 0)
    monkeypatch.setattr("retrieval.index.search.UNDERSTOOD", 100)
    question = "¿Qué significa aquí «bisque firing», por favor?"
    assert index.language_of(question) == "es"

    with bridging.one_asker:
        assert "bisque" in pottery.best(question).lower()


def test_an_operator_can_forbid_it(pottery, download, settings):
    settings.SEARCH_BRIDGE = False

    pottery.search(SPANISH)

    assert (download.tries, Generation.objects.count()) == (0, 1)


def test_a_bridge_without_its_model_holds_up_no_compaction(pottery, download, monkeypatch):
    monkeypatch.setattr(compaction, "BUNDLE_SEGMENTS", 2)
    download.model = None
    download.may_end.set()
    pottery.collection.generations.create(role="bridge", embedder="far away", chunker=1, multilingual=True)
    later = Shelf()
    later.add("The kiln is in the yard."), later.add("The wheels are by the window.")

    with pytest.raises(loading.ModelUnavailable):
        maintain()

    assert Bundle.objects.filter(generation__collection=later.collection).exists()
