import pytest

from retrieval.index import api as index
from retrieval.index import bridging
from retrieval.index.maintenance import maintain
from retrieval.index.models import Generation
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


def test_a_course_changes_its_models_when_its_material_calls_for_it(pottery):
    assert "multilingual" not in pottery.search("clay").index_version

    pottery.add(GERMAN)

    assert "multilingual" in pottery.search("clay").index_version
    assert "Februar" in pottery.best("In which month are the oral exams?")
    assert "respirator" in pottery.best("respirator")


def test_english_material_answers_a_question_in_another_language(pottery):
    pottery.search("How do vaccines work?")
    assert Generation.objects.count() == 1

    ranking = pottery.search("¿Qué días abre el taller?")
    assert "Tuesdays" in ranking.hits[0].text
    assert ranking.relevant

    pottery.add("The final exam takes place in February.")
    pottery.add("The final exam asks about zirconium.", staff_only=True)
    assert "February" in pottery.best("Когда будет экзамен?")
    assert "zirconium" not in pottery.texts("Когда будет экзамен?")


def test_a_large_course_says_that_it_is_being_prepared_for_other_languages(pottery, monkeypatch):
    monkeypatch.setattr(bridging, "MOST_WHILE_WAITING", 1)

    with pytest.raises(index.SearchFailed, match="being prepared"):
        pottery.search("¿Qué días abre el taller?")

    maintain()
    assert "Tuesdays" in pottery.best("¿Qué días abre el taller?")
