from datetime import timedelta

from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from tests.billing.spending import later, set_account
from tests.chat.asking import Asker
from tests.documents import add_document
from tests.fakes.anthropic import Reply
from tests.practice.practising import CELLS, ENERGY, WATER, Practiser, about, add_cells, agrees, writes
from tutor.courses.access import instructor_seat_in
from tutor.courses.courses import copy_course
from tutor.courses.documents import delete_documents, update_document
from tutor.llm.models import MaskedDocument
from tutor.practice.mastery import class_mastery
from tutor.practice.models import Card, Item


def test_what_is_missed_comes_back_and_what_is_known_waits(school):
    text = add_cells(school).version.text
    learner = Practiser(school)
    assert learner.post(mode="review").json()["code"] == "nothing_to_practise"
    steps = learner.start(topic="")
    assert len(steps) == 4
    for at, step in enumerate(steps):
        support = learner.answer(step, right=at < 2)["support"]
        assert text[slice(*support["span"])] == support["quote"]
    weak = [{"topic": "Cells", "tried": 4, "known": 2, "is_weak": True}]
    assert (learner.record()["due"], learner.record()["topics"]) == (2, weak)

    review = learner.start("review")
    assert [step["prompt"] for step in review] == [step["prompt"] for step in steps[2:]]
    assert [learner.answer(step)["is_unaided"] for step in review] == [False, False]
    assert (learner.record()["due"], learner.record()["topics"]) == (0, weak)

    with later(days=10):
        assert all(learner.answer(step)["is_unaided"] for step in learner.start("review"))
        assert learner.record()["topics"] == [{"topic": "Cells", "tried": 4, "known": 4, "is_weak": False}]
        assert Card.objects.earliest("due_at").due_at > timezone.now() + timedelta(days=2)


def test_a_term_may_be_typed_as_one_word_or_two(school):
    add_cells(school)
    learner = Practiser(school)
    steps = learner.start("flashcards")
    typed = {"push": "osmoticpressure", "proteins": "ribo-some", "saltier": "osmo tic"}
    states = [learner.act(about(steps, words), text=text)["state"] for words, text in typed.items()]
    assert states == ["right", "right", "wrong"]


def test_only_unaided_answers_of_learners_count(school):
    add_cells(school)
    learner = Practiser(school)
    steps = learner.start("flashcards")
    hinted, shown, looked_up, alone = (about(steps, words) for words in ("energy", "proteins", "saltier", "push"))
    assert learner.act(hinted, action="hint")["hint"] == "It begins with “Mit”."
    assert learner.act(hinted, text=" the  MITOCHONDRIA? ")["state"] == "right"
    assert learner.send(shown, action="rate", rating="easy").status_code == 409
    assert learner.act(shown, action="reveal")["answer"] == "Ribosome"
    assert learner.act(shown, action="rate", rating="easy")["state"] == "recalled"
    assert learner.answer(alone)["is_unaided"]
    Asker(school)("What is the movement of water across a membrane called?")
    assert not learner.answer(looked_up)["is_unaided"]
    assistant = Practiser(school, school.assistant)
    assistant.answer(assistant.start()[0], right=False)

    assert Card.objects.filter(member=school.learner).count() == 4
    assert [(each.topic, each.tried, each.known, each.learners) for each in class_mastery(school.course)] == [
        ("Cells", 1, 1, 1)
    ]
    assert assistant.api.get(f"{learner.address}/rounds/{learner.round['id']}").status_code == 404


def test_the_tutor_knows_weak_topics_until_the_learner_clears_them(school, anthropic):
    add_cells(school)
    learner, ask, question = Practiser(school), Asker(school), "What does a ribosome build?"
    ask(question)
    plain = anthropic.calls[-1]
    for step in learner.start():
        learner.answer(step, right=False)
    assert [topic["topic"] for topic in learner.record()["remembered"]] == ["Cells"]

    assert not ask(question)["usage"]["cached"]
    personal = anthropic.calls[-1]
    assert "<weak_topics>\nCells\n</weak_topics>" in personal.body["messages"][-1]["content"][-3]["text"]
    assert personal.body["system"] == plain.body["system"]
    assert Asker(school, school.instructor)(question, as_member=school.learner.email)["usage"]["cached"]

    assert learner.api.delete(learner.address).status_code == 204
    assert (learner.record()["topics"], learner.record()["due"]) == ([], 0)
    assert ask(question)["usage"]["cached"]


def test_instructors_edit_and_retire_items(school):
    add_cells(school)
    staff, learner = school.api(school.instructor), Practiser(school)
    bank = f"{learner.address}/items"
    assert [staff.post(bank, {"doc_id": "cells"}).json()["added"] for _ in range(2)] == [4, 0]
    item = f"{bank}/{about(staff.get(bank).json()['results'], 'energy')['id']}"
    assert [learner.api.get(bank).status_code, school.api(school.assistant).patch(item, {}).status_code] == [403, 403]
    step = about(learner.start(), "energy")

    assert "same thing" in staff.patch(item, {"wrong_options": ["mitochondria."]}).json()["detail"]
    assert "gap" in staff.patch(item, {"prompt": "No gap"}).json()["detail"]
    assert staff.patch(item, {"prompt": "Energy comes from ___.", "wrong_options": ["Walls"]}).status_code == 200
    gone = next(option["id"] for option in step["options"] if option["text"] != "Mitochondria")
    assert learner.send(step, option=gone).json()["code"] == "no_such_option"
    assert learner.answer(about(learner.reload()["steps"], "Energy comes from _____"), right=False)["state"] == "wrong"

    assert staff.patch(item, {"is_retired": True}).json()["status"] == "retired"
    assert (len(learner.reload()["steps"]), learner.record()["due"], learner.record()["topics"]) == (3, 0, [])
    copy = copy_course(instructor_seat_in(school.instructor, school.course.id), "Next term")
    assert staff.post(f"/api/v1/courses/{copy.id}/practice/items", {"doc_id": "cells"}).json()["added"] == 0
    assert sorted(item.status for item in copy.practice_items.all()) == ["active"] * 3 + ["retired"]


def test_items_follow_their_source(school):
    add_cells(school)
    learner, seat = Practiser(school), instructor_seat_in(school.instructor, school.course.id)
    learner.answer(about(learner.start(), "energy"))
    revised = CELLS.replace("## Organelles", "A new opening.\n\n## Organelles").replace("saltier", "sweeter")
    document = add_document(school, "cells.md", revised, doc_id="cells")

    assert [item.answer for item in Item.objects.all() if item.status == "withdrawn"] == ["Osmosis"]
    assert (len(learner.reload()["steps"]), learner.record()["topics"][0]["known"]) == (3, 1)
    assert about(learner.start(), "sweeter")
    for item in Item.objects.filter(version_id=document.version_id):
        assert document.version.text[item.start : item.end] == item.quote

    update_document(seat, document, visibility="staff")
    assert (learner.reload()["steps"], learner.record()["topics"]) == ([], [])
    delete_documents(seat, document)
    assert not Item.objects.exists()


def test_a_model_is_paid_once_for_the_class_and_never_past_the_quota(school, anthropic):
    noted = f"{CELLS}\nSend any sample of cells to lab@north.example before noon."
    MaskedDocument.objects.create(document=add_document(school, "cells.md", noted, doc_id="cells"))
    anthropic.script(Reply(status=529))
    learner = Practiser(school)
    assert {step["kind"] for step in learner.start()} == {"cloze"}
    assert "model failed" in learner.round["notice"]
    assert "[email]" in anthropic.calls[0].prompt and "lab@" not in anthropic.calls[0].prompt

    anthropic.script(writes(ENERGY, WATER), agrees(ENERGY, WATER))
    learner.start(doc_id="cells", length=2)
    calls = len(anthropic.calls)
    steps = Practiser(school, school.assistant).start(doc_id="cells", length=2)
    assert ({step["kind"] for step in steps}, len(anthropic.calls)) == ({"choice", "open"}, calls)

    set_account(school, monthly_budget=0)
    open_step = about(learner.start(), "Which way")
    assert learner.round["notice"].startswith("No new questions could be written.")
    assert learner.send(open_step, text="To the salt").json()["code"] == "quota_exceeded"
    assert (learner.act(open_step, action="reveal")["state"], len(anthropic.calls)) == ("revealed", calls)


def test_pages_take_no_more_queries_as_practice_grows(school):
    learner, course = Practiser(school), f"/courses/{school.course.id}"
    own, staff = school.client(school.learner), school.client(school.instructor)

    def queries(name, terms):
        notes = " ".join(f"A piece of kind {n} of the potter's kit is called a {name}{'o' * n}." for n in range(terms))
        add_document(school, f"{name}.md", notes, doc_id=name)
        add_document(school, f"{name}-work.md", f"1. Throw a {name} bowl on the wheel.", kind="assignment")
        for step in learner.start(doc_id=name, length=terms):
            learner.answer(step, right=False)
        round_ = learner.round["id"]
        pages = [(own, f"{course}/practice"), (own, f"{course}/practice/{round_}"), (learner.api, learner.address)]
        pages += [(staff, f"{course}/teaching/{tab}") for tab in ("items", "assignments", "pauses")]
        pages += [(learner.api, f"{learner.address}/rounds/{round_}"), (own, course)]
        counts = []
        for client, path in pages:
            client.get(path)
            with CaptureQueriesContext(connection) as captured:
                assert client.get(path).status_code == 200
            counts.append(sum(query["sql"].startswith("SELECT") for query in captured))
        return counts

    assert queries("rib", 3) == queries("wire", 12)
