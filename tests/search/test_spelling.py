import pytest

from retrieval.index.api import search
from retrieval.index.languages import language_of
from tests.chat.asking import Asker
from tests.documents import add_document
from tests.insights.asking import classmate, gaps_of, rate
from tutor.courses.access import every_learner
from tutor.local import demo


def add_lectures(school):
    for name in ("lecture-3-sorting.md", "lecture-4-hash-tables.md"):
        add_document(school, name, (demo.COURSE_FILES / name).read_bytes())


def test_a_slip_is_mended_to_a_word_that_the_learner_may_read(school):
    add_lectures(school)
    mended = {
        "what is quikcsort": "what is quicksort",
        "what is quiksort": "what is quicksort",
        "colision": "collision",
        "WHAT IS A COLISION?": "what is a collision?",
        "what is probbing": "what is probing",
        "Whcih keys cause a collisoin?": "Which keys cause a collision?",
        "is merge sort stabel": "is merge sort stable",
        "how does quicksort choose its pivit": "how does quicksort choose its pivot",
    }

    rankings = {typed: search(every_learner(school.course), typed) for typed in mended}

    assert {typed: ranking.query for typed, ranking in rankings.items() if ranking.relevant} == mended


def test_real_words_names_and_code_stay_and_no_word_comes_from_a_staff_document(school):
    add_lectures(school)
    add_document(
        school, "notes.md", "# Pairs\n\nPairs are tuples. An alkane is saturated. Call strcpy to test a pest. We tried."
    )
    add_document(school, "key.md", "Celadon is a green glaze.", visibility="staff")
    off_topic = ["cleadon", "vacicnes", "what is collusion", "And Paris?"]
    others = [
        "what is an alkene",
        "what is a trie",
        "what does strncpy() do",
        "mail colision@north.example",
        "when is the pset due",
    ]

    rankings = {typed: search(every_learner(school.course), typed) for typed in [*off_topic, *others]}

    assert [ranking.query for ranking in rankings.values()] == [*rankings]
    assert [typed for typed in off_topic if rankings[typed].relevant] == []


def test_quotes_say_which_spelling_was_searched(school):
    add_lectures(school)
    ask = Asker(school)
    assert "same slot" in ask("wats a hash colision")["citations"][0]["quote"]
    assert ask.last["notice"].endswith("Searched with the spelling “collision”.")
    assert "spelling" not in ask("What is a hash collision?")["notice"]


@pytest.mark.parametrize(
    ("question", "language"),
    [
        ("best pizza in rome", "en"),
        ("define mitochondria organelle", "en"),
        ("come si fa la pizza", "it"),
        ("quien es el profesor", "es"),
    ],
)
def test_a_few_english_words_are_not_taken_for_another_language(question, language):
    assert language_of(question) == language


def test_a_name_that_was_taken_for_a_slip_does_not_reach_the_staff(school):
    add_document(school, "potters.md", "# Potters\n\nKatharina Pleydell made ash glazes. Ash glazes run when fired.")
    ask = Asker(school, classmate(school, "Katarina Novak"))

    assert ask("Why do ash glazes run? Thanks, Katarina Novak")["citations"]
    rate(ask, "down")

    assert [gap["question"] for gap in gaps_of(school)] == ["Why do ash glazes run? Thanks, [name]"]
    assert "spelling" not in ask.last["notice"]
