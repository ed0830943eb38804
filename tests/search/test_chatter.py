import pytest

from retrieval.index.api import search
from retrieval.index.chatter import without_chatter
from tests.documents import add_document
from tutor.courses.access import every_learner
from tutor.local import demo


def test_a_polite_or_shouted_question_is_searched_as_the_plain_one(school):
    add_document(school, "lecture.md", (demo.COURSE_FILES / "lecture-4-hash-tables.md").read_bytes())

    def found(question, history=()):
        ranking = search(every_learner(school.course), question, history=history)
        return [hit.chunk_id for hit in ranking.hits], ranking.margin

    plain, before = found("what is the load factor?"), [{"role": "user", "content": "What is chaining?"}]
    assert plain[1] > 0
    assert found("Hi! Sorry to bother you, but I was wondering what is the load factor? Thanks in advance!") == plain
    assert found("WHAT IS THE LOAD FACTOR?") == plain
    assert found("Thanks, that really helped! Why is it slow?", before) == found("Why is it slow?", before)


@pytest.mark.parametrize(
    "question",
    [
        "mean, median or mode?",
        "I have dyslexia, can I get help?",
        "where can i get help, im failing",
        "Question 3, part b",
        "Is 3.5 enough, or do I need 4?",
        "Thanks, I need help",
        "What does this print: Hello, World!",
        "Translate into German: Thank you.",
        "How do you say, good morning, in French?",
        "Is the lab in the morning, afternoon, or evening?",
        "What is the pH of NaOH, OH, and HCl?",
        "for i, j in pairs, what is j?",
    ],
)
def test_words_that_may_be_the_subject_stay(question):
    assert without_chatter(question) == question


def test_courtesies_go_from_either_end_of_a_sentence():
    typed = "Quick question: I'm stuck, what is a heap? Explain sifting, thanks. Sorry, I am lost!"
    assert without_chatter(typed) == "what is a heap? Explain sifting,"
