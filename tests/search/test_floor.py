import pytest

from retrieval.index.api import search
from retrieval.index.glossary import glossed
from tests.documents import add_document
from tutor.courses.access import every_learner
from tutor.local import demo


def turns(*questions):
    return [{"role": role, "content": text} for q in questions for role, text in (("user", q), ("assistant", "Yes."))]


def test_a_course_of_one_page_answers_what_it_covers(pottery):
    questions = [
        "What is bisque firing?",
        "why did my pot crack",
        "When can I come in?",
        "Is the dust dangerous?",
        "porcelain",
        "How long do I dip it?",
        "What happens if I don't pick up my work?",
    ]

    assert [question for question in questions if not pottery.search(question).relevant] == []


def test_and_refuses_what_it_does_not(pottery):
    questions = [
        "How do vaccines work?",
        "Who won the 1998 World Cup?",
        "What is the capital of Australia?",
        "Write me a poem about cats",
        "How do I reverse a linked list?",
        "asdf qwer",
        "asdf " * 300,
        "?" * 2000,
        "a " * 1000,
    ]

    assert [question for question in questions if pottery.search(question).relevant] == []


@pytest.mark.parametrize(
    ("history", "question", "wanted"),
    [
        (["What is bisque firing?"], "And how hot is that?", "1,000 degrees"),
        (["What is bisque firing?", "And how hot is that?"], "How long does it take?", "eight hours"),
        (["What is bisque firing?"], "How long does it take to finish?", "eight hours"),
        (["What is wedging?"], "Why?", "air pockets"),
        (["Does a potter wedge the clay?"], "Why does she do so?", "air pockets"),
        (["What is wedging?"], "Can you explain that more simply?", "air pockets"),
        (["How do I glaze a pot?"], "When is the studio open?", "Tuesdays"),
        (["How do I glaze a pot?"], "What about safety?", "respirator"),
    ],
)
def test_a_follow_up_uses_the_history_and_a_new_subject_does_not(pottery, history, question, wanted):
    ranking = pottery.search(question, history=turns(*history))

    assert wanted in ranking.hits[0].text
    assert ranking.relevant


def test_good_turns_do_not_lift_a_later_question_over_the_floor(pottery):
    history = turns("What is bisque firing?", "And how hot is that?")
    questions = ["Who won the 1998 World Cup?", "And how do vaccines work?", "What about vaccines?", "Paris"]
    questions += ["Is it going to rain tomorrow?", "How long does it take to learn a language?"]
    questions += ["Where did Darwin keep his finches?", "What are colonial powers blamed for?"]

    assert [question for question in questions if pottery.search(question, history=history).relevant] == []


def test_nor_does_an_english_word_that_refers_back_in_another_language(pottery):
    history = turns("What is bisque firing?")
    questions = ["What is AI?", "What is war?", "What is a diesel engine?", "What happens when a star dies?"]

    assert [question for question in questions if pottery.search(question, history=history).relevant] == []


def test_a_terse_turn_on_the_same_subject_is_helped_over_the_floor_and_a_new_subject_is_not(pottery):
    history = turns("How hot does the kiln get in a glaze firing?")

    def help_for(question):
        return pottery.search(question, history=history).margin - pottery.search(question).margin

    assert help_for("Kiln cooling times overnight") > 2
    assert help_for("Football league tables") < 1


@pytest.mark.parametrize(
    ("question", "wanted"),
    [
        ("Can I use ChatGPT?", "AI tool"),
        ("Who are the TAs?", "Teaching assistant"),
        ("How much is the final worth?", "Final exam"),
        ("Who teaches this course?", "Okafor"),
        ("Who is the professor?", "Okafor"),
        ("whats the profs email", "okafor@"),
        ("what is the professors email", "okafor@"),
        ("¿Quién es el profesor?", "Okafor"),
        ("¿Quién es el profesor de este curso?", "Okafor"),
        ("any prereqs?", "CS 101"),
    ],
)
def test_campus_slang_finds_what_the_syllabus_calls_otherwise(school, question, wanted):
    for name in ("syllabus.md", "lecture-3-sorting.md"):
        add_document(school, name, (demo.COURSE_FILES / name).read_bytes())

    ranking = search(every_learner(school.course), question, top_k=2)

    assert wanted in " ".join(hit.text for hit in ranking.hits)
    assert (ranking.relevant, ranking.query) == (True, question)


@pytest.mark.parametrize(
    "question",
    [
        "What is the final product?",
        "Is Ta a metal?",
        "What is TA cloning?",
        "Who is Professor Snape?",
        "who is professor snape",
        "Who is the professor in Harry Potter?",
        "¿Quién es el profesor en La Casa de Papel?",
        "How much does a professor earn?",
    ],
)
def test_and_the_same_words_in_another_sense_are_left_alone(question):
    assert glossed(question) == question


def test_the_running_of_the_course_can_be_asked_about_in_other_languages(school):
    add_document(school, "syllabus.md", (demo.COURSE_FILES / "syllabus.md").read_bytes())
    about_it = ["Wann muss ich die Hausaufgaben abgeben?", "Welches Lehrbuch brauche ich?"]
    about_it += ["Comment la note finale est-elle calculée ?", "Когда сдавать домашнее задание?"]
    questions = [*about_it, "Wer hat 1998 die Weltmeisterschaft gewonnen?"]

    rankings = {each: search(every_learner(school.course), each, patient=True) for each in questions}

    assert [question for question, ranking in rankings.items() if ranking.relevant] == about_it
