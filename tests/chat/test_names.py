import re

from accounts.models import Member
from tests.chat.asking import SYLLABUS, Asker
from tests.documents import add_document
from tests.fakes.anthropic import Reply, Text, ToolUse
from tutor.courses.models import Enrolment
from tutor.llm.aliases import ALIAS, EXPLANATION, Aliases
from tutor.llm.calls import Payer
from tutor.llm.completions import complete
from tutor.llm.names import Names

STAFF = """# Ferreira's pottery class

## Who teaches

Dr. Ines Ferreira teaches this course. Write to her at {email} or see https://studio.example/~ferreira first.

## Groups

Lena Brandt and Osei, Victor fire the kiln on Fridays. Amir unloads it.
"""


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
    [alias] = re.findall(r"When are Dr. (Name_\w+)'s office hours", anthropic.calls[-1].question)
    assert f"Dr. {alias} holds office hours" in anthropic.calls[-1].prompt


def named_to(fake):
    return set(re.findall(r"(?i)\b(?:ines|ferreira|lena|brandt|osei|victor|amir)\b", str([c.body for c in fake.calls])))


def test_a_document_s_names_leave_as_aliases_and_come_back_letter_by_letter(school, anthropic):
    add_document(school, "ines_ferreira.md", STAFF.format(email=school.instructor.email), pinned=True)
    add_document(school, "rota.md", "# Rota\n\n## Victor Osei\n\nVictor Osei sweeps the studio.")

    def respond(call):
        sentences = [block["text"] for result in call.search_results for block in result["content"]]
        if not call.of_type("tool_result"):
            victor = re.search(r"(\w+) fire the kiln", call.prompt)[1]
            return Reply(ToolUse("search", {"query": f"What does {victor} sweep?"}), ToolUse("outline", {}))
        wanted = [text for text in sentences if "teaches this" in text or "Write to" in text]
        return Reply(*(Text(list(f"{text} "), cite=text) for text in wanted))

    anthropic.respond = respond
    answer = Asker(school)("Who teaches this course?")
    teaches, write = STAFF.format(email=school.instructor.email).splitlines()[4].split(". W")
    assert answer["answer"] == f"{teaches}. [1] W{write} [2]"
    assert [citation["quote"] for citation in answer["citations"]] == [f"{teaches}.", f"W{write}"]
    assert answer["steps"][0]["label"] == "Searched for “What does Victor sweep?”"
    Enrolment.objects.create(course=school.course, member=school.visitor)
    Asker(school, school.visitor)("When does ferreira teach this course?")
    assert named_to(anthropic) == set()
    prefixes = [call.body["messages"][0]["content"][:2] for call in anthropic.calls]
    assert prefixes[0] == prefixes[-1]


def test_a_local_model_and_every_other_call_get_aliases_too(school, local_model):
    add_document(school, "class.md", STAFF.format(email=school.instructor.email))
    answer = Asker(school)("Who teaches this course?")
    assert "Ines Ferreira" in answer["answer"] and "Ines Ferreira" in answer["citations"][0]["quote"]
    said = "Lena Brandt asked Ferreira."
    assert complete("Repeat it.", said, Payer("judge", school.owner, school.course.id)) == said
    assert named_to(local_model) == set()
    assert [call.prompt.count(EXPLANATION) for call in local_model.calls] == [1, 1]


def test_a_name_that_is_also_a_word_goes_only_where_it_is_a_name(school):
    Member.objects.filter(id=school.instructor.id).update(name="Dr. Mark Price")
    Member.objects.filter(id=school.assistant.id).update(name="Newton")
    enrol("Final Exam", "Isaac Raman", "Tomás de la Peña", "Will Young", "Priya Shah", "李明")
    for text, sent in [
        ("Mark Price teaches. PRICE, MARK | Prof. Price | Ask Mark.", "_ _ teaches. _, _ | Prof. _ | Ask _."),
        ("Mark your answers. Price falls with supply. The mark price is set.", None),
        ("Newton's second law is due to Isaac Newton. Raman spectroscopy is not.", None),
        ("Dr. Newton helps.", "Dr. _ helps."),
        ("Final Exam: the final exam is in May.", None),
        ("Will Young and Priya K. Shah speak. Will Priya be young?", "_ _ and _ K. _ speak. Will _ be young?"),
        ("Tomás de la Peña | 助教：李明", "_ de la _ | 助教：_"),
        (f"{school.learner.email.upper()} or help@elsewhere.example", "_ or help@elsewhere.example"),
    ]:
        aliases = Aliases(school.course.id)
        hidden = aliases.hidden(text)
        assert (ALIAS.sub("_", hidden), aliases.restored(hidden)) == (sent or text, text)


def test_a_word_of_the_passages_stays_though_the_outline_took_it_for_a_name(school, anthropic):
    Member.objects.filter(id=school.instructor.id).update(name="Ines Glaze")
    add_document(
        school, "notes.md", "# Notes\n\n## Glaze\n\nGlaze melts in the kiln. Stir the **glaze** before dipping."
    )
    Asker(school)("Should I stir the glaze?")
    assert "Glaze melts in the kiln." in anthropic.calls[0].prompt
    assert "stir the glaze?" in anthropic.calls[0].question


def test_a_name_stays_hidden_after_an_answer_wrote_it_in_lower_case(school, anthropic):
    enrol("Priya Raman")
    add_document(school, "class.md", "# Class\n\nPriya Raman fires the kiln on Fridays. Raman unloads it too.")
    history = [{"role": "user", "content": "Who fires?"}, {"role": "assistant", "content": "Ask priya raman today."}]
    Asker(school)("Who unloads the kiln after the firing on Fridays?", history=history)
    assert anthropic.calls[-1].search_results
    assert not re.search("(?i)priya|raman", str([call.body for call in anthropic.calls]))
