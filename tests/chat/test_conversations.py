import re
from datetime import timedelta

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext

from tests.chat.asking import HANDBOOK, Asker, page_of, stock
from tests.documents import add_document
from tutor.chat.models import Conversation, Message
from tutor.chat.signals import gap_found


@pytest.fixture
def ask(school):
    add_document(school, "handbook.md", HANDBOOK)
    return Asker(school)


def test_a_member_lists_renames_and_deletes_only_their_own(ask, school):
    answer = ask("What is wedging?")
    ask.then("What is bisque firing?")
    ask("How do I glaze a pot?")
    conversation, message = (
        f"/api/v1/conversations/{answer['conversation_id']}",
        f"/api/v1/messages/{answer['message_id']}",
    )

    assert [each["title"] for each in ask.api.get("/api/v1/conversations?q=BISQUE").json()["results"]] == [
        "What is wedging?"
    ]
    assert [each["question"][8:] for each in ask.api.get(f"{conversation}/messages").json()["results"]] == [
        "bisque firing?",
        "wedging?",
    ]
    owner = Asker(school, school.owner)
    assert owner.api.get("/api/v1/conversations").json()["results"] == []
    for path in (conversation, f"{conversation}/messages", message, f"{message}/citations/1"):
        assert (ask.api.get(path).status_code, owner.api.get(path).status_code) == (200, 404)
    assert owner.post("Why?", conversation_id=answer["conversation_id"]).status_code == 404

    assert ask.api.patch(conversation, {"title": "Clay"}).json()["title"] == "Clay"
    assert ask.api.delete(conversation).status_code == 204
    assert Message.objects.get().question == "How do I glaze a pot?"


def test_a_thumb_down_and_asking_the_instructor_each_report_a_gap_once(ask):
    gaps = []

    def note(reason, **kwargs):
        gaps.append(reason)

    gap_found.connect(note)
    path = f"/api/v1/messages/{ask('What is wedging?')['message_id']}"
    for comment in ("", "Too short"):
        assert ask.api.put(f"{path}/feedback", {"rating": "down", "comment": comment}).json()["comment"] == comment
        assert ask.api.post(f"{path}/ask-instructor", {"note": "Please"}).json()["asked_instructor_at"]
    assert gaps == ["thumbed_down", "asked_instructor"]
    assert ask.api.put(f"{path}/feedback", {"rating": None}).json()["rating"] is None


def test_the_page_works_without_scripts_and_can_keep_to_one_document(school):
    handbook, syllabus = stock(school)
    client, path = school.client(school.learner), f"/courses/{school.course.id}"
    assert "&lt;b&gt;</textarea>" in client.get(path, {"document": syllabus.id, "q": "<b>"}).text
    asked = client.post(f"{path}/ask", {"question": "What is\0 wedging?", "document": syllabus.id}, follow=True)
    assert "have that information" in asked.text
    summary = client.post(f"{path}/ask", {"question": "Summarise this", "document": handbook.id}, follow=True).text
    assert all(words in summary for words in ("first firing", "glaze bucket", "pushes air"))
    for bad in ({"question": " "}, {"question": "x" * 8001}, {"question": "x", "conversation": "x"}):
        assert client.post(f"{path}/ask", bad).status_code == 400

    conversation = Conversation.objects.get(document=handbook).get_absolute_url()
    client.post(f"{conversation}/rename", {"title": "Notes"})
    assert "Notes" in client.get(f"{path}/chats", {"q": "summarise"}).text
    client.post(f"{conversation}/delete")
    assert client.get(conversation).status_code == 404


def test_an_answer_whose_process_died_does_not_stay_pending(ask, school):
    answer = ask("What is wedging?")
    Message.objects.update(progress="writing", outcome="", answer="")
    assert "data-pending" in page_of(school, answer)
    Message.objects.update(created_at=Message.objects.get().created_at - timedelta(minutes=5))
    assert "Ask again" in page_of(school, answer)


def test_a_longer_conversation_takes_no_more_queries(ask, school):
    def queries():
        with CaptureQueriesContext(connection) as captured:
            ask.then("What is wedging?")
            page_of(school, ask.last)
        return len(captured)

    ask("What is bisque firing?")
    first, *_, last = [queries() for _ in range(4)]
    assert last <= first


def test_a_caption_is_cited_by_its_time(school):
    add_document(school, "talk.vtt", "WEBVTT\n\n00:02:05.000 --> 00:02:09.000\nPorcelain is fired at 1300 degrees.\n")
    ask = Asker(school)
    source = ask.api.get(f"/api/v1/messages/{ask('How hot is porcelain fired?')['message_id']}/citations/1").json()
    assert (source["place"], source["lines"][0]["marked"]) == ("2:05", "Porcelain is fired at 1300 degrees.")


def test_the_parts_around_a_citation_lead_through_the_whole_document_once(ask, school):
    filler = "\n\n".join(f"Remark {number} is about sieves and buckets in the glaze room." for number in range(700))
    text = f"# Log\n\n## Remarks\n\n{filler}\n\n## Celadon\n\nCeladon is a green glaze.\n\n## End\n\nThat is all."
    document = add_document(school, "log.md", text)
    path = f"/messages/{ask('What colour is celadon?')['message_id']}/citations/1"
    cited = ask.api.get(f"/api/v1{path}").json()
    assert (cited["place"], [line["marked"] for line in cited["lines"]]) == (
        "Celadon",
        ["", "Celadon is a green glaze."],
    )
    read, part = [], 1
    while part:
        source = ask.api.get(f"/api/v1{path}?part={part}").json()
        read, part = (
            read + [line["before"] + line["marked"] + line["after"] for line in source["lines"]],
            source["later"],
        )
    assert (source["place"], source["earlier"]) == ("End", cited["later"] - 1)
    assert " ".join(read).split() == document.version.text.split()
    assert ask.api.get(f"/api/v1{path}?part=0").status_code == 400

    client = school.client(school.learner)
    link, anchor = re.search(r'href="([^"#]+\?page=2)#(at-\d+)"', client.get(path).text).groups()
    assert f'id="{anchor}" dir="auto">Celadon<' in client.get(link).text
