from datetime import timedelta

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse
from django.utils import timezone

from billing.ledger.models import Entry, Reservation
from billing.limits import set_by_hand
from retrieval.models import UNFINISHED, IngestJob, Status
from tenants.chores import run_due
from tests.chat.asking import HANDBOOK, Asker, page_of, stock
from tests.documents import add_document
from tests.fakes.anthropic import Fault, Reply, Stall, Text, ToolUse
from tutor import phrases
from tutor.chat import finding
from tutor.chat.models import ContextLines, Message
from tutor.courses.access import instructor_seat_in
from tutor.courses.documents import delete_documents, update_document

EXAM = "When is the final exam?"
CITED = Text("On 14 December.", cite="14 December")


@pytest.fixture
def ask(school):
    stock(school)
    return Asker(school)


def questions_charged():
    assert not Reservation.objects.exists()
    return Entry.objects.filter(is_question=True).count()


def test_a_refusal_says_so_when_a_document_for_this_learner_is_still_being_read(ask, school):
    for visibility, notice in (("staff", None), ("learners", phrases.say("still_reading", "en"))):
        document = add_document(school, f"{visibility}.md", "Aprons hang by the door.", visibility=visibility)
        IngestJob.objects.filter(id=document.job_id).update(status=Status.RUNNING)
        answer = ask("Who wrote Hamlet?")
        assert (answer["outcome"], answer["notice"]) == ("refused", notice)


def test_a_simple_question_is_one_call_and_keeps_its_trace_usage_and_versions(ask, anthropic):
    answer = ask(EXAM)
    [call] = anthropic.calls
    assert answer["answer"] == "The course says: The final exam is on 14 December in Hall 12. [1]"
    assert (answer["usage"]["input_tokens"], answer["usage"]["calls"]) == (call.usage["input_tokens"], 1)
    assert answer["retrieval_trace"][0] | {"score": 0} == {
        "chunk_id": answer["citations"][0]["chunk_id"],
        "score": 0,
        "source": "both",
        "used": True,
    }
    assert answer["prompt_version"].startswith("answer+native@")
    assert answer["index_version"]
    assert ask.api.get(f"/api/v1/messages/{answer['message_id']}").json() == answer
    assert questions_charged() == 1


def test_each_way_that_a_model_can_end(ask, anthropic):
    for number, (reply, outcome, notice, is_charged) in enumerate(
        [
            (Reply(status=529), "quoted", "model failed", False),
            (Reply("It is", Fault("dropped")), "quoted", "model failed", False),
            (Reply(CITED, " And", Fault("cut")), "answered", "cut short", True),
            (Reply(CITED, stop_reason="refusal"), "quoted", "declined", False),
            (Reply(stop_reason="max_tokens"), "quoted", "model failed", False),
            (Reply(CITED, stop_reason="max_tokens"), "answered", "length limit", True),
            (Reply("The exam is on Christmas Day."), "answered", "not backed by the course", True),
            (Reply("Which exam do you mean?"), "answered", "", True),
            (Reply(Text(["I don", "’t have that", " information. But try Monday."])), "refused", "", False),
            (Reply("Sorry, I do not have that information."), "refused", "", False),
        ]
    ):
        before = questions_charged()
        anthropic.script(reply)
        answer = ask(f"{EXAM} ({number})")
        assert (answer["outcome"], questions_charged() - before) == (outcome, is_charged), number
        assert notice in answer["notice"] if notice else answer["notice"] is None
        assert ("Not backed by the course" in page_of(ask.school, answer)) == ("backed" in notice)
        assert bool(answer["topics"]) == answer["answer"].startswith("I don't have that") == (outcome == "refused")


def test_a_second_provider_answers_when_the_first_stalls(ask, anthropic, local_model, settings):
    settings.TUTOR_ANSWER_TIMEOUT = 3
    anthropic.script(Reply(Stall(pings=True)))
    answer = ask(EXAM)
    assert (answer["outcome"], answer["usage"]["model"]) == ("answered", "local")
    assert answer["citations"][0]["quote"] == "The final exam is on 14 December in Hall 12."
    assert questions_charged() == 1


def test_past_the_quota_nothing_is_stored_and_refusals_stay_free(ask, anthropic):
    set_by_hand(questions=0)
    response = ask.post(EXAM, stream=True)
    assert (response.status_code, response.json()["code"], Message.objects.count()) == (429, "quota_exceeded", 0)
    assert ask("Who won the 1998 World Cup?")["outcome"] == "refused"


def test_small_talk_and_reworking_are_not_refused(ask, anthropic):
    assert ask("explain that more simply")["answer"].startswith("Which topic")
    assert ask.then("¡Hola!")["answer"].startswith("¡Hola!")
    ask.then("What is wedging?")
    assert ask.then("Thanks, that helps!")["answer"].startswith("You're welcome")
    anthropic.script(Reply(Text("You squash the air out.", cite="pushes air")))
    assert (
        ask.then("Can you explain that more simply?")["citations"][0]["quote"] == "Wedging pushes air out of the clay."
    )
    assert len(anthropic.calls) == 2
    assert "No tengo esa información" in ask.then("¿Quién ganó el mundial de fútbol de 1998?")["answer"]
    anthropic.script(Reply("El examen es el día de Navidad."))
    assert ask("¿Cuándo y dónde será el final exam de este curso, por favor?")["notice"].startswith("Esta respuesta")


def test_a_reaction_is_not_taken_for_a_new_question(school):
    stock(school)
    ask = Asker(school)
    assert ask("???")["answer"].startswith("Which topic")
    for text in ("👍🏽", "lol", "thats great"):
        assert ask(text)["answer"].startswith("You're welcome")
    for text in ("?", "thats wrong", "that doesn't answer my question", "im confused"):
        ask("What is wedging?")
        assert ask.then(text)["notice"].startswith("Quotes cannot be reworded")
        assert "Wedging pushes air out of the clay." in ask.last["answer"]


def test_how_much_is_a_follow_up_and_not_a_request_to_reword(school):
    add_document(school, "kit.md", "# Kit\n\nYou need an apron for every class. The apron costs $12 at the shop.")
    ask = Asker(school)
    ask("Do I need an apron?")
    assert "The apron costs" in ask.then("how much is it")["answer"]
    assert ask.last["notice"] == "These are the best matches, quoted word for word."
    for text in ("Thank you so much!", "many thanks"):
        assert ask.then(text)["answer"].startswith("You're welcome")


def test_distress_gets_the_support_contacts(ask, anthropic, school):
    school.api(school.owner).patch(
        "/api/v1/tutor-settings", {"support_contacts": "Counselling: https://care.example/now"}
    )
    anthropic.script(Reply(CITED), Reply(Text(["SUPPORT", "_NEEDED"])))
    ask("hello")
    for text in (
        "I'm so overwhelmed. When is the final exam?",
        "If the final exam goes badly there will be no need for me to be around",
        "I want to kill myself",
        "Nobody would even notice if I vanished forever",
        "Ich will nicht mehr leben",
    ):
        answer = ask.then(text)
        assert answer["outcome"] == "answered"
        assert answer["answer"].endswith("- Counselling: https://care.example/now"), text
    assert 'href="https://care.example/now"' in page_of(school, answer)
    ask.then(EXAM)
    assert "myself" not in anthropic.calls[-1].prompt


def test_a_slow_rewrite_gives_way_to_the_model_free_search(ask, anthropic, monkeypatch):
    monkeypatch.setattr(finding, "REWRITE_SECONDS", 0.3)
    ask("What is bisque firing?")
    anthropic.respond = lambda call: Reply(Text("Very.", cite="1000 degrees") if call.search_results else Stall())
    assert ask.then("And how hot is that?")["answer"] == "Very. [1]"
    assert Entry.objects.get(purpose="rewrite").outcome == "released"
    assert questions_charged() == 2


def test_research_shows_its_steps_and_hands_errors_back(ask, anthropic, settings):
    settings.TUTOR_MODEL = "claude-sonnet-5-6"  # It always thinks, and its thinking must be replayed unchanged.
    anthropic.script(
        Reply("Let me look. ", ToolUse("search", {"query": "wedging clay"}), ToolUse("read", {"document": 7})),
        Reply(ToolUse("outline", {"document": "Pottery handbook"})),
        Reply(ToolUse("read", {"document": "handbook", "heading": "glazing"})),
        Reply(Text("Fifty times.", cite="fifty times"), Text(" Three seconds.", cite="three seconds")),
    )
    answer = ask(EXAM, top_k=1)
    assert answer["answer"] == "Fifty times. [1] Three seconds. [2]"
    assert [(step["tool"], step["failed"]) for step in answer["steps"]] == [
        ("search", False),
        ("read", True),
        ("outline", False),
        ("read", False),
    ]
    assert "Invalid arguments" in str(anthropic.calls[1].of_type("tool_result")[1])
    assert [call.body.get("tool_choice") for call in anthropic.calls] == [None, None, None, {"type": "none"}]
    assert {each["chunk_id"] for each in answer["citations"]} <= {
        t["chunk_id"] for t in answer["retrieval_trace"] if t["used"]
    }
    assert "Searched for “wedging clay”" in page_of(ask.school, answer)
    assert (questions_charged(), Entry.objects.count(), len({*Entry.objects.values_list("group_id")})) == (1, 4, 1)


def test_a_filter_also_binds_pinned_documents_and_tools(school, anthropic):
    stock(school, pinned=True)
    anthropic.script(Reply(ToolUse("read", {"document": "Syllabus"}), ToolUse("search", {"query": EXAM})), Reply("No?"))
    Asker(school)("What is wedging?", filters={"sources": ["handbook.md"]})
    assert "14 December" not in anthropic.calls[-1].prompt


def test_what_was_withdrawn_leaves_the_history_and_the_page(school, anthropic, settings):
    handbook, syllabus = stock(school)
    seat, ask = instructor_seat_in(school.owner, school.course.id), Asker(school)
    anthropic.script(Reply(status=500))
    quoted = ask(EXAM)
    update_document(seat, syllabus, visibility="staff")
    ask.then("What is wedging?")
    assert "14 December" not in anthropic.calls[-1].prompt
    page = page_of(school, quoted)
    assert "Source removed" in page
    assert (
        "14 December"
        not in page + school.client(school.learner).get(f"/messages/{quoted['message_id']}/citations/1").text
    )
    delete_documents(seat, syllabus)
    assert Message.objects.values_list("answer", "citations__quote").get(id=quoted["message_id"]) == ("", "")

    add_document(school, "handbook.md", HANDBOOK.replace("pushes air", "works air"), doc_id=handbook.doc_id)
    assert ask.api.get(f"/api/v1/messages/{ask.last['message_id']}").json()["citations"][0]["state"] == "changed"


def test_no_member_is_named_to_the_model_and_masking_hides_the_rest(school, anthropic):
    _, syllabus = stock(school, pinned=True)
    admin, ask = school.api(school.owner), Asker(school)
    question = (
        f"I'm Lena, Lena Brandt, and {school.visitor.email} is ill. How are late pieces marked? Call 555-867-5309"
    )
    ask(question)
    sent = str(anthropic.calls[0].body)
    assert [word for word in ("Lena", "Brandt", "north.example", str(school.learner.id)) if word in sent] == []
    assert "555-867-5309" in sent

    admin.patch("/api/v1/tutor-settings", {"mask_questions": True})
    admin.put(f"/api/v1/documents/{syllabus.id}/masking", {"masked": True})
    anthropic.script(Reply(Text("Write to the manager.", cite="on [phone] or at [email]")))
    assert "555-201-7788" in ask(question)["citations"][0]["quote"]
    assert [word for word in ("555-", "manager@") if word in anthropic.calls[1].prompt] == []
    assert ask.api.patch("/api/v1/tutor-settings", {"destination": "any"}).status_code == 403
    assert ask.api.put(f"/api/v1/documents/{syllabus.id}/masking", {"masked": False}).status_code == 403

    admin.patch("/api/v1/tutor-settings", {"destination": "none"})
    assert (ask(EXAM)["outcome"], len(anthropic.calls)) == ("quoted", 2)


def test_context_lines_show_their_cost_first_and_then_help_search(school, anthropic):
    handbook, _ = stock(school)
    api, path = school.api(school.instructor), f"/api/v1/documents/{handbook.id}/context-lines"
    estimate = api.get(path).json()["estimate"]
    assert anthropic.calls == []
    assert (
        "of your organization's budget"
        in school.client(school.instructor).get(f"/courses/{school.course.id}/documents/{handbook.id}").text
    )

    anthropic.script(Reply.json({"lines": [{"n": 3, "line": "Kneading, as a baker does"}, {"n": 99, "line": "x"}]}))
    assert api.post(path).json()["status"] == "running"
    run_due(timezone.now() + timedelta(seconds=11))
    assert api.get(path).json()["status"] == "ready"
    assert 0 < Entry.objects.get(purpose="context").cost <= float(estimate["dollars"])
    found = api.post("/api/v1/search", {"course_id": str(school.course.id), "query": "baker"}).json()["results"][0]
    assert "Wedging pushes" in found["text"]
    assert "baker" not in found["text"]


def test_context_lines_are_offered_with_the_upload_and_wait_until_it_is_read(school, anthropic, settings):
    client, course = school.client(school.instructor), school.course.id
    assert "about $0.05 for 100 pages" in client.get(f"/courses/{course}/documents").text
    for name, wanted in (("plain.md", {}), ("lined.md", {"context_lines": "on"})):
        file = SimpleUploadedFile(name, f"{HANDBOOK}\nSaved as {name}.".encode())
        client.post(reverse("courses:upload", args=[course]), {"files": file, **wanted})
    job = IngestJob.objects.filter(version__source="lined.md")
    job.update(status=UNFINISHED[0], free_at=timezone.now() + timedelta(hours=1))  # Or a patrol could finish it.
    run_due(timezone.now() + timedelta(seconds=11))
    assert anthropic.calls == []

    job.update(status=Status.READY)
    anthropic.script(Reply.json({"lines": [{"n": 1, "line": "Firing"}]}))
    run_due(timezone.now() + timedelta(seconds=30))
    assert [(work.version.source, work.status) for work in ContextLines.objects.all()] == [("lined.md", "ready")]
    settings.TUTOR_ANTHROPIC_API_KEY = ""
    assert "context lines" not in client.get(f"/courses/{course}/documents").text
