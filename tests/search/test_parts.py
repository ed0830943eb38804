import pytest

from retrieval.index.api import search
from retrieval.index.parts import parts_of
from retrieval.index.questions import read_question
from tests.chat.asking import Asker
from tests.documents import add_document
from tutor.courses.access import every_learner
from tutor.local import demo


def add_course(school):
    for name in ("syllabus.md", "lecture-4-hash-tables.md"):
        add_document(school, name, (demo.COURSE_FILES / name).read_bytes())


def test_each_question_of_a_message_is_answered_in_turn_and_one_without_an_answer_is_owned_up_to(school):
    add_course(school)
    ask = Asker(school)

    def quoted(question):
        return [citation["quote"] for citation in ask(question)["citations"]]

    tombstone, hours = quoted("What is a tombstone?"), quoted("When are office hours?")
    assert quoted("What is a tombstone? When are office hours?") == tombstone + hours
    assert "Nothing was found" not in ask.last["notice"]
    assert quoted("When are office hours? When are office hours held?") == hours
    assert quoted("Who won the World Cup? What is a tombstone?") == tombstone
    assert ask.last["notice"].endswith("Nothing was found for a part of your question.")
    assert ask("Who won the World Cup? What is the capital of Peru?")["outcome"] == "refused"


def test_search_gives_both_questions_a_place_among_few_results(school):
    add_course(school)
    hits = search(every_learner(school.course), "what is the load factor and when is the final exam?", top_k=4).hits
    assert ({hit.source for hit in hits}, len(hits)) == ({"syllabus.md", "lecture-4-hash-tables.md"}, 4)
    assert [hit.score for hit in hits] == sorted((hit.score for hit in hits), reverse=True)


@pytest.mark.parametrize(
    "message",
    [
        "When and where is the exam?",
        "What is a heap? How is it stored?",
        "Can you explain? What is a heap?",
        "Hi, can you help me? What is a heap?",
        "What is a heap? Could you help please?",
        "What is a heap? What is a trie? What is a stack? What is a queue?",
    ],
)
def test_one_question_and_a_worksheet_are_searched_whole(message):
    assert [part.asked for part in parts_of(read_question(message, []))] == [message]


def test_remarks_around_a_question_do_not_get_it_refused_unless_it_is_about_them(school):
    add_course(school)
    remarks = "my cousin Daniel visited from Toronto and we watched hockey all weekend. the pancakes were burnt."

    asked, about_them = (
        search(every_learner(school.course), f"{remarks} {question}")
        for question in ("what is a tombstone?", "how long does that take?")
    )

    assert (asked.relevant, asked.query, about_them.relevant) == (True, "what is a tombstone?", False)
