import pytest

from retrieval.index import api as index
from retrieval.index.inference import loading
from retrieval.index.questions import lean_of
from retrieval.index.terms import words

GERMAN = """DER BRAND
Beim Schrühbrand wird der Ofen langsam auf tausend Grad erhitzt. Die Gefäße müssen vorher ganz trocken sein.
DIE PRÜFUNGEN
Die mündlichen Prüfungen finden im Februar in der großen Werkstatt statt."""
CHINESE = """LESSON 1
素烧时，窑炉要在八小时内慢慢加热到一千度。坯体必须完全干燥。
LESSON 2
期末考试于二月在大工作室举行，请带上自己的工具。"""


@pytest.mark.parametrize(
    ("language", "asked", "written"),
    [
        ("de", "Prüfung", "die Prüfungen"),
        ("es", "cancion", "las canciones"),
        ("fr", "eleves", "les élèves"),
        ("ru", "лекция", "на лекциях"),
        ("zh", "考试", "期末考试于二月举行"),
        ("ja", "試験", "期末試験は二月です"),
        ("tr", "ısı", "Isı kaybı"),
        ("tr", "sinav", "final sınavı"),
        ("tr", "sınav", "FİNAL SINAVI"),
        ("ar", "1200", "نحو ١٢٠٠ درجة"),
        ("hi", "अध्याय ३", "अध्याय 3"),
        ("th", "12", "วันที่๑๒มิถุนายน"),
        ("en", "ＣＳ１０１", "CS-101"),
    ],
)
def test_a_word_matches_its_other_forms(language, asked, written):
    assert set() < set(words(asked, language)) <= set(words(written, language))


@pytest.mark.parametrize(
    ("text", "language"),
    [
        (GERMAN, "de"),
        (CHINESE, "zh"),
        ("for (int i = 0; i < n; i++) sum += a[i];", "en"),
        ("Bisque quiz.", "en"),
        ("", "en"),
    ],
    ids=range(5),
)
def test_the_language_is_told_from_the_text(text, language):
    assert index.language_of(text) == language


@pytest.mark.parametrize(
    ("text", "question", "wanted"),
    [(GERMAN, "Wann ist die Prüfung?", "Februar"), (CHINESE, "什么时候考试？", "二月")],
    ids=["de", "zh"],
)
def test_material_in_another_language_needs_no_setting(shelf, text, question, wanted):
    shelf.add(text)

    for asked in (question, "When is the exam?"):
        ranking = shelf.search(asked)
        assert wanted in ranking.hits[0].text
        assert ranking.relevant
    assert not shelf.search("Who won the 1998 World Cup?").relevant


def test_a_question_word_alone_refers_back_in_other_languages_too():
    alone = ["Warum?", "Et où ?", "¿Y dónde?", "Neden?", "وأين؟", "और कहाँ?", "ทำไม", "为什么？", "なぜですか", "왜요?"]
    with_a_subject = ["Pourquoi la lave coule ?", "Sınav ne zaman?", "متى الامتحان", "什么时候考试？", "Wok"]

    assert [text for text in alone if lean_of(text) != "refers"] == []
    assert [text for text in with_a_subject if lean_of(text)] == []


def test_a_course_changes_its_models_when_its_material_calls_for_it(pottery):
    assert "multilingual" not in pottery.search("clay").index_version

    pottery.add(GERMAN)

    assert "multilingual" in pottery.search("clay").index_version
    assert "Februar" in pottery.best("In which month are the oral exams?")
    assert "respirator" in pottery.best("respirator")


def test_a_refused_reindex_does_not_keep_a_course_on_the_english_models(pottery):
    with pytest.raises(index.CannotReindex):
        index.reindex(pottery.collection.id, gate=lambda collection_id: False)

    pottery.add(GERMAN)

    assert "multilingual" in pottery.search("clay").index_version


@pytest.mark.parametrize("texts", [[GERMAN], ["The kiln is in the yard.", GERMAN]], ids=["at once", "later"])
def test_the_upload_fetches_the_reranker_so_that_no_question_has_to(shelf, settings, monkeypatch, texts):
    settings.SEARCH_MULTILINGUAL_RERANKER = "not yet here"
    loading.embedder(settings.SEARCH_EMBEDDER), loading.embedder(settings.SEARCH_MULTILINGUAL_EMBEDDER)
    fetched = []
    monkeypatch.setattr(loading, "exported", lambda kind, name: fetched.append(name))

    for text in texts:
        shelf.add(text)

    assert "not yet here" in fetched
