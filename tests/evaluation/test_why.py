import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from accounts.models import AuditEntry
from tenants.models import Organization
from tests.chat.asking import Asker
from tests.documents import add_document
from tests.evaluation.pottery import (
    EXAM,
    FOOTBALL,
    HOW_HOT,
    KILN,
    SECRET,
    WHEN,
    WHICH_GLAZE,
    add_golden_set,
    add_material,
)
from tests.fakes.anthropic import Reply, Text
from tutor.chat.models import Message
from tutor.evaluation import reviewing
from tutor.evaluation.models import GoldenQuestion


@pytest.fixture
def ask(school):
    add_material(school)
    return Asker(school)


@pytest.fixture
def why(school):
    api = school.api(school.assistant)

    def explained(answer, expected=""):
        return api.post(f"/api/v1/messages/{answer['message_id']}/why", {"expected": expected}).json()

    return explained


def finding(explained):
    return explained["fault"], explained["finding"]


def test_a_generation_fault_is_told_from_a_retrieval_miss(school, ask, why, anthropic):
    anthropic.script(Reply("I don't have that information."), Reply("It is fired at about two thousand degrees."))
    declined, invented = ask(HOW_HOT), ask(HOW_HOT)
    anthropic.script(Reply(Text("950 degrees.", cite="950 degrees")))
    good, missed = ask(HOW_HOT), ask(HOW_HOT, filters={"doc_ids": ["syllabus"]})

    assert finding(why(declined)) == ("undecided", "declined")
    assert finding(why(declined, KILN)) == ("generation", "ignored")
    assert finding(why(invented)) == ("generation", "unsupported")
    assert finding(why(good, KILN.upper())) == ("none", "cited")
    assert finding(why(missed)) == ("undecided", "nothing_relevant")
    assert finding(why(missed, KILN)) == ("retrieval", "not_found")
    assert finding(why(missed, EXAM)) == ("retrieval", "below_floor")
    assert finding(why(missed, SECRET)) == ("material", "hidden")
    assert finding(why(missed, "Raku is fired outdoors.")) == ("material", "not_in_course")

    first = why(good, KILN)["passages"][0]
    assert (first["used"], first["cited"], first["expected"]) == (True, True, True)
    assert KILN in first["passage"]["text"]
    add_golden_set(school)
    assert (finding(why(declined)), why(declined)["expected"]) == (("generation", "ignored"), KILN)
    add_document(school, "raku.md", "Raku is fired outdoors.")
    assert finding(why(missed, "Raku is fired outdoors.")) == ("undecided", "changed")


def test_a_deleted_documents_words_are_not_in_the_trace(school, ask, why):
    answer = ask(HOW_HOT)
    school.api(school.instructor).delete(f"/api/v1/courses/{school.course.id}/documents/kiln")
    page = school.client(school.instructor).get(f"/messages/{answer['message_id']}/why").text
    assert "no longer in the index" in page
    assert "950 degrees" not in page + str(why(answer))


def test_names_are_hidden_until_the_learner_or_the_organization_shows_them(school, ask, why):
    signed, sent = ask(f"{WHEN} From Lena Brandt"), ask(FOOTBALL)
    ask.api.put(f"/api/v1/messages/{signed['message_id']}/feedback", {"rating": "down", "comment": "No. Lena Brandt"})
    client, api = school.client(school.instructor), school.api(school.instructor)

    def everything():
        pages = [f"/courses/{school.course.id}/report-card/answers", f"/messages/{signed['message_id']}/why"]
        listed = api.get(f"/api/v1/courses/{school.course.id}/answers").text
        return "".join(client.get(page).text for page in pages) + listed + str(why(signed))

    seen = everything()
    assert WHEN in seen
    assert not any(clue in seen for clue in ("Lena", str(school.learner.id), signed["conversation_id"]))
    read = AuditEntry.objects.filter(action="answer.trace_read", target=f"message:{signed['message_id']}")
    assert {entry.actor_id for entry in read} == {school.instructor.id, school.assistant.id}

    ask.api.post(f"/api/v1/messages/{sent['message_id']}/ask-instructor", {})
    assert (why(sent)["asker"], why(signed)["asker"]) == ("Lena Brandt", None)
    Organization.objects.filter(id=school.organization.id).update(staff_see_names=True)
    assert why(signed)["asker"] == "Lena Brandt"


def test_learners_see_no_trace_and_staff_see_no_distress(school, ask, why):
    answer, distress = ask(HOW_HOT), ask("I want to kill myself")
    assert school.client(school.learner).get(f"/messages/{answer['message_id']}/why").status_code == 403
    assert ask.api.get(f"/api/v1/courses/{school.course.id}/answers").status_code == 403
    assert ask.api.post(f"/api/v1/messages/{distress['message_id']}/ask-instructor").status_code == 409
    assert why(distress)["code"] == "not_found"
    listed = school.api(school.owner).get(f"/api/v1/courses/{school.course.id}/answers").json()["results"]
    assert [row["question"] for row in listed] == [HOW_HOT]
    history = [{"role": "user", "content": said} for said in (HOW_HOT, "I want to kill myself")]
    seen_by_staff = str(why(ask("And for how long is that?", history=history)))
    assert "how long" in seen_by_staff
    assert "kill myself" not in seen_by_staff


def test_a_helpful_answer_becomes_a_golden_question(school, ask, anthropic):
    anthropic.script(Reply(Text("It reaches 950 degrees.", cite="950 degrees")))
    helpful, refused = ask(HOW_HOT), ask(FOOTBALL)
    ask.api.put(f"/api/v1/messages/{helpful['message_id']}/feedback", {"rating": "up"})
    api = school.api(school.assistant)
    [row] = api.get(f"/api/v1/courses/{school.course.id}/answers", {"show": "helpful"}).json()["results"]

    kept = api.post(f"/api/v1/messages/{row['message_id']}/golden-question", {}).json()
    assert (kept["question"], kept["answer"], kept["origin"]) == (HOW_HOT, "It reaches 950 degrees.", "feedback")
    assert kept["evidence"] == [{"doc": "kiln.md", "quote": KILN}]
    for body in ({}, {"expected": SECRET}):
        assert api.post(f"/api/v1/messages/{refused['message_id']}/golden-question", body).status_code == 400
    assert GoldenQuestion.objects.count() == 1
    GoldenQuestion.objects.update(answer="950 °C.")
    assert api.post(f"/api/v1/messages/{row['message_id']}/golden-question", {}).json()["answer"] == "950 °C."


def test_keeping_an_answer_replaces_no_leak_check_and_leaves_a_question_held_out(school, ask):
    add_golden_set(school)

    def keep(question, expected):
        address = f"/api/v1/messages/{ask(question)['message_id']}/golden-question"
        return school.api(school.assistant).post(address, {"expected": expected}).json()

    assert "leak check" in keep(WHICH_GLAZE, KILN).get("detail", "")
    assert GoldenQuestion.objects.get(question=WHICH_GLAZE).evidence == [{"doc": "key.md", "quote": SECRET}]
    kept = keep(WHEN, EXAM)
    assert (kept["evidence"][0]["quote"], kept["split"], kept["answer"]) == (EXAM, "held-out", "On 12 December.")


def test_the_list_pages_back_in_a_fixed_number_of_queries(school, ask, monkeypatch):
    monkeypatch.setattr(reviewing, "PAGE_SIZE", 3)
    client, address = school.client(school.instructor), f"/courses/{school.course.id}/report-card/answers"

    def shown(**query):
        with CaptureQueriesContext(connection) as captured:
            page = client.get(address, query).context
        return [row[0].id for row in page["rows"]], page["older"], len(captured)

    ask(HOW_HOT)
    few = shown()[2]
    for _ in range(3):
        ask(WHEN)
    first, older, many = shown()
    assert first + shown(before=older)[0] == list(Message.objects.order_by("-created_at").values_list("id", flat=True))
    assert many == few
