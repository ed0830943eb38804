from datetime import timedelta

from django.utils import timezone

from billing.ledger.models import Entry, Reservation
from tests.chat.asking import Asker
from tests.documents import add_document
from tests.fakes.anthropic import Reply, Stall, Text
from tests.practice.practising import ENERGY, WATER, Practiser, about, add_cells, agrees, writes
from tutor.practice import grading
from tutor.practice.models import Card, Item


def test_a_choice_is_graded_by_its_id_in_code(school, anthropic):
    add_cells(school)
    anthropic.script(writes(ENERGY), agrees(ENERGY))
    learner = Practiser(school)
    step = about(learner.start(), "Which organelles")
    assert (step["answer"], step["support"]) == (None, None)

    assert Asker(school)("Who won the 1998 World Cup?")["outcome"] == "refused"
    assert about(learner.reload()["steps"], "Which organelles")["options"] == step["options"]
    calls = len(anthropic.calls)
    graded = learner.act(step, option=next(each["id"] for each in step["options"] if each["text"] == "Mitochondria"))

    assert (graded["state"], graded["is_unaided"], len(anthropic.calls)) == ("right", True, calls)
    assert graded["support"]["quote"].endswith("are called mitochondria.")
    assert learner.send(step, option=step["options"][0]["id"]).json()["code"] == "already_answered"


def test_duplicate_options_and_questions_never_reach_a_learner(school, anthropic):
    add_cells(school)
    twins = {"sentence": 4, "question": "How many parts?", "answer": "4", "wrong_options": ["4 ", "5", "6"]}
    on_one_sentence = [ENERGY | {"question": f"Which organelles {verb}?"} for verb in ("burn", "feed", "work", "help")]
    repeated, invented = ENERGY | {"sentence": 2}, WATER | {"sentence": 99}
    two_right = {"sentence": 5, "question": "What stops water?", "answer": "A push", "wrong_options": ["A force"]}
    check = agrees(ENERGY)
    check.parts[0].text = check.parts[0].text.replace("]}]", ']}, {"question": 2, "right_candidates": [1, 2]}]')
    anthropic.script(writes(twins, ENERGY, *on_one_sentence, repeated, invented, two_right), check)

    steps = Practiser(school).start()

    assert [step["prompt"] for step in steps if step["kind"] != "cloze"] == [ENERGY["question"]]
    assert Item.objects.exclude(kind="cloze").count() == 1
    assert sum("release energy" in step["prompt"] for step in steps) == 1
    assert list(Entry.objects.values_list("purpose", "outcome")) == [("practice", "settled")] * 2


def test_a_pending_question_never_traps_the_learner(school, anthropic, monkeypatch):
    add_cells(school)
    anthropic.script(writes(WATER), agrees(WATER))
    learner = Practiser(school)
    steps = learner.start()
    step = about(steps, "Which way")

    anthropic.script(Reply(Text("It is about the push of water.", cite="Osmotic pressure is the push")))
    asked = learner.act(step, text="what does 'osmotic' mean?")
    assert asked["state"] == "pending"
    assert asked["clarification"]["answer"].startswith("It is about the push of water.")

    with monkeypatch.context() as patch:
        patch.setattr(grading, "GRADING_SECONDS", 0.2)
        anthropic.script(Reply(Stall()))
        assert learner.send(step, text="Towards the salt").json()["code"] == "not_graded"
    assert about(learner.reload()["steps"], "Which way")["response"] == "Towards the salt"
    assert (learner.reload()["finished"], Card.objects.count(), Reservation.objects.count()) == (0, 0, 0)

    anthropic.script(Reply.json({"verdict": "right", "feedback": "Yes, to the salt."}))
    graded = learner.act(step, text="Towards the salt")
    assert (graded["state"], graded["feedback"], graded["is_unaided"]) == ("right", "Yes, to the salt.", False)
    assert "towards the saltier side is called osmosis" in anthropic.calls[-1].prompt

    for other in steps:
        learner.act(other, action="skip")
    progress = learner.reload()
    assert (progress["finished"], progress["right"], progress["next_position"]) == (len(steps), 1, None)


def test_no_quiz_draws_on_a_key_or_on_unreleased_notes(school, anthropic):
    add_cells(school)
    secret = "The organelles that release energy for the {} are called {} bodies."
    add_document(school, "key.md", secret.format("exam", "kestrel"), doc_id="key", kind="answer_key")
    add_document(school, "own.md", secret.format("staff", "osprey"), doc_id="own", visibility="staff")
    next_week = timezone.now() + timedelta(days=7)
    add_document(school, "week9.md", secret.format("ninth week", "falcon"), doc_id="week9", release_at=next_week)
    instructor, learner = Practiser(school, school.instructor), Practiser(school)
    assert instructor.start(doc_id="week9")
    assert [instructor.post(doc_id=name).status_code for name in ("key", "own")] == [404, 404]
    anthropic.reset()

    assert [learner.post(doc_id=name).status_code for name in ("key", "own", "week9")] == [404] * 3
    steps = learner.start(topic="organelles that release energy")
    seen = [learner.act(step, action="reveal") for step in steps]
    page = school.client(school.learner).get(f"/courses/{school.course.id}/practice").text

    everything = f"{seen} {page} {[call.prompt for call in anthropic.calls]}".lower()
    assert anthropic.calls and "mitochondria" in everything
    assert not [word for word in ("kestrel", "osprey", "falcon", "week9") if word in everything]


def test_the_tutor_starts_from_the_learners_attempt(school, anthropic):
    notes = (
        "# Straight lines\n\nThe equation of a line is y = mx + b. The slope m of the line through two points is the "
        "change in y divided by the change in x. The intercept b is the value of y where x is 0."
    )
    add_document(school, "lines.md", notes)
    ask = Asker(school)
    ask("How do I find the equation of the line through (0,1) and (2,5)?")
    assert "showing their own attempt" not in anthropic.calls[-1].prompt

    right = Text("Your intercept of 1 is right.", cite="The intercept b")
    anthropic.script(Reply(right, " Which change did you divide by which?"))
    answer = ask.then("y = 0.5x + 1")

    prompt = anthropic.calls[-1].prompt
    assert anthropic.calls[-1].question == "y = 0.5x + 1"
    assert "Start from it, not from the first step" in prompt
    assert "(0,1) and (2,5)" in prompt and "change in y divided by the change in x" in prompt
    assert (answer["outcome"], answer["unsupported"], len(answer["citations"])) == ("answered", False, 1)
