from accounts.models import Member
from tests.chat.asking import SYLLABUS, Asker
from tests.documents import add_document
from tests.fakes.anthropic import Reply, Text
from tutor.llm.names import Names


def enrol(*names):
    Member.objects.bulk_create(Member(name=name) for name in names)


def test_members_are_hidden_however_they_are_written_and_ordinary_words_stay(school):
    enrol("Tomás de la Peña", "Will Mark", "May O'Brien", "Final Exam", "李明", "Jean-Luc Roux")
    for typed, sent in [
        ("Is Tomás right?", "Is [name] right?"),
        ("tomás peña and Roux, Jean-Luc said so", "[name] and [name] said so"),
        ("will mark copied from May O’Brien's notes", "[name] copied from [name]'s notes"),
        ("李明说考试很难", "[name]说考试很难"),
        ("Will it lower my mark in May?", "Will it lower my mark in May?"),
        ("When is the Final Exam?", "When is the Final Exam?"),
    ]:
        assert Names([typed], school.learner, ["The final exam is in Hall B."]).hidden_in(typed) == sent


def test_a_classmate_is_named_in_no_call_and_the_syllabus_s_instructor_can_be_asked_about(school, anthropic):
    enrol("Priya Raman", "Ada Okafor")
    add_document(school, "syllabus.md", f"{SYLLABUS}\n## Help\n\nDr. Okafor holds office hours on Tuesdays.")
    anthropic.respond = lambda call: Reply(Text("So.", cite="exam") if call.search_results else "Where is the exam?")
    ask = Asker(school)
    ask("When is the final exam? Priya Raman asked me.")
    ask.then("And where is it?")
    ask.then("Is Priya right that it is in December?")
    ask.then("When are Dr. Okafor's office hours?")
    assert [bool(call.search_results) for call in anthropic.calls] == [True, False, True, True, True]
    assert [word for word in ("Priya", "Raman") if any(word in call.prompt for call in anthropic.calls)] == []
    assert anthropic.calls[-1].question == "When are Dr. Okafor's office hours?"
