from datetime import timedelta

import pytest
from django.utils import timezone

from accounts.models import AuditEntry
from retrieval.index.api import SearchFailed
from retrieval.models import Document
from tenants import chores
from tenants.models import Chore, Organization
from tests.chat.asking import Asker, stock
from tests.courses.driving import job_of
from tests.insights.asking import ANSWER, PARKING, classmate, counts, gaps_of, rate, send
from tutor.courses.access import instructor_seat_in
from tutor.evaluation.golden import add_golden_question
from tutor.insights import grouping, upkeep
from tutor.insights.models import Ask, Gap


@pytest.fixture
def ask(school):
    stock(school)
    return Asker(school)


def answer(school, gap, by=None, **body):
    return school.api(by or school.instructor).post(f"/api/v1/gaps/{gap['id']}/answer", body)


def test_questions_are_grouped_by_meaning_and_the_most_asked_come_first(school, ask):
    ask("Who won the 1998 World Cup?")
    assert counts(school) == [("Who won the 1998 World Cup?", 1)]
    ask("Who won the 2002 World Cup?")
    ask(PARKING[0])
    for question in PARKING[1:]:
        Asker(school, school.owner)(question)
    ask("When is the final exam?")

    expected = [(PARKING[0], 3), ("Who won the 1998 World Cup?", 1), ("Who won the 2002 World Cup?", 1)]
    assert counts(school) == expected
    assert gaps_of(school)[0]["refused"] == 3
    api, address, paged = school.api(school.assistant), f"/api/v1/courses/{school.course.id}/gaps?limit=1", []
    for _ in expected:
        page = api.get(address).json()
        paged, address = [*paged, (page["results"][0]["question"], page["results"][0]["count"])], page["next"]
    assert (paged, address) == (expected, None)


def test_a_message_counts_once_whatever_its_reasons_and_a_thumb_can_be_taken_back(school, ask):
    ask("When is the final exam?")
    rate(ask, "down")
    assert counts(school) == [("When is the final exam?", 1)]
    rate(ask, "up")
    assert counts(school) == []

    rate(ask, "down")
    send(ask)
    [gap] = gaps_of(school, sent=True)
    assert (gap["count"], gap["refused"], gap["thumbed_down"], gap["sent"]) == (1, 0, 1, 1)
    rate(ask, None)
    assert [(gap["thumbed_down"], gap["sent"]) for gap in gaps_of(school)] == [(0, 1)]


def test_distress_small_talk_and_staff_never_reach_the_inbox(school, ask):
    for said in ("I want to kill myself", "I cry every day and have nobody to talk to", "hello"):
        ask(said)
        rate(ask, "down")
        sent = ask.api.post(f"/api/v1/messages/{ask.last['message_id']}/ask-instructor")
        assert sent.status_code == 409
    ask("And why is that?", history=[{"role": "user", "content": "I want to kill myself"}])
    Asker(school, school.instructor)(PARKING[0], as_member=school.instructor.email)

    assert not [gap for gap in gaps_of(school) if gap["question"] != "And why is that?"]


def test_names_show_only_when_sent_or_turned_on_and_reading_is_audited(school, ask):
    ask("I am Lena Brandt, where can I park my car?")
    other = Asker(school, classmate(school, "Noor Aziz"))
    other("I am Noor Aziz, where can I park my car?")
    send(other, "I drive in from far away.")
    gaps = gaps_of(school)

    def seen():
        client, api = school.client(school.instructor), school.api(school.instructor)
        pages = [client.get(f"/courses/{school.course.id}/inbox"), *(client.get(f"/gaps/{g['id']}") for g in gaps)]
        calls = [api.get(f"/api/v1/gaps/{gap['id']}/questions") for gap in gaps]
        return " ".join(reply.text for reply in pages), " ".join(reply.text for reply in calls)

    assert [gap["question"] for gap in gaps] == ["I am [name], where can I park my car?"]
    for text in seen():
        assert "Lena" not in text and str(school.learner.id) not in text
        assert "Noor Aziz" in text and "far away" in text
    Organization.objects.filter(id=school.organization.id).update(staff_see_names=True)
    assert all("Lena Brandt" in text for text in seen())
    assert gaps_of(school)[0]["question"] == gaps[0]["question"]
    read = AuditEntry.objects.filter(actor_id=school.instructor.id, action__startswith="gap")
    assert {entry.action for entry in read} == {"gaps.listed", "gap.read"}


@pytest.mark.parametrize(("same_person", "counted"), [(True, "1 learner,"), (False, "2 learners,")])
def test_merging_with_a_named_question_does_not_tell_whose_another_is(school, ask, same_person, counted):
    ask(PARKING[0])
    send(ask)
    (ask if same_person else Asker(school, classmate(school, "Noor Aziz")))("Who won the 1998 World Cup?")
    named, unnamed = gaps_of(school)
    client = school.client(school.instructor)

    merged = school.api(school.instructor).post(f"/api/v1/gaps/{named['id']}/merge", {"other": unnamed["id"]}).json()
    assert (merged["count"], merged["learners"], gaps_of(school)[0]["learners"]) == (2, None, None)
    pages = [f"/courses/{school.course.id}/inbox", f"/gaps/{named['id']}"]
    assert [counted in client.get(page).text for page in pages] == [False, False]

    school.api(school.owner).patch("/api/v1/organization", {"staff_see_names": True})
    assert [counted in client.get(page).text for page in pages] == [True, True]
    assert gaps_of(school)[0]["learners"] == int(counted[0])


def test_one_answer_is_cited_told_to_those_who_asked_and_kept_as_a_golden_question(school, ask, mailbox):
    left, bystander = classmate(school, "Noor Aziz"), classmate(school, "Ben Ito")
    ask(PARKING[0])
    ask(PARKING[1])
    Asker(school, left)(PARKING[2])
    left.enrolments.all().delete()
    [gap] = gaps_of(school)

    assert answer(school, gap, by=school.learner, text=ANSWER).status_code == 403
    accepted = answer(school, gap, by=school.assistant, text=ANSWER, question="Where is *parking* for <cars>?")
    assert accepted.status_code == 202
    job = school.api(school.assistant).get(f"/api/v1/ingest/jobs/{accepted.json()['ingest_job_id']}").json()
    assert job["status"] == "ready"

    cited = ask(PARKING[0])["citations"][0]
    assert (cited["doc_id"], "lot C" in cited["quote"]) == (accepted.json()["doc_id"], True)
    assert Document.objects.get(doc_id=cited["doc_id"]).version.text.startswith("Where is *parking* for <cars>?")
    assert (counts(school), counts(school, status="answered")) == ([], [(PARKING[0], 3)])
    golden = school.course.golden_questions.get()
    assert (golden.origin, golden.answer, golden.evidence[0]["doc"]) == ("gap", ANSWER, cited["doc_id"])
    assert [mail.to for mail in mailbox] == [[school.learner.email]]
    assert "park" not in mailbox[0].body

    own = f"/api/v1/courses/{school.course.id}/instructor-answers"
    assert [(one["seen"], ANSWER in one["text"]) for one in ask.api.get(own).json()["results"]] == [(False, True)] * 2
    assert school.api(bystander).get(own).json()["results"] == []
    ask.api.post(f"{own}/seen")
    assert all(each["seen"] for each in ask.api.get(own).json()["results"])

    answer(school, gap, text="Park your car in lot D.", question="Where is *parking*?")
    assert ask(PARKING[0])["citations"][0]["quote"] == "Park your car in lot D."
    detail = school.api(school.instructor).get(f"/api/v1/gaps/{gap['id']}").json()
    assert detail["answer"] == {"text": "Park your car in lot D.", "question": "Where is *parking*?"}
    assert (len(mailbox), school.course.golden_questions.get().answer) == (1, "Park your car in lot D.")


def test_an_answer_publishes_none_of_the_learners_words_by_itself_and_its_deletion_reopens_the_gap(school, ask):
    ask("With my epilepsy, where can I park my car?")
    [gap] = gaps_of(school)
    doc_id = answer(school, gap, text=ANSWER).json()["doc_id"]

    document = Document.objects.get(doc_id=doc_id)
    assert "epilepsy" not in f"{document.title} {document.source} {document.version.text}"
    assert ask(PARKING[0])["citations"][0]["doc_id"] == doc_id

    school.api(school.instructor).delete(f"/api/v1/courses/{school.course.id}/documents/{doc_id}")
    ask("With my epilepsy, where do I park my car?")
    assert counts(school) == [(gap["question"], 2)]


def test_a_second_answer_is_not_taken_for_the_successor_of_the_first(school, ask):
    ask(PARKING[0])
    ask("Who won the 1998 World Cup?")
    jobs = [answer(school, gap, text=f"Ask at desk {n}.").json() for n, gap in enumerate(gaps_of(school))]
    assert [job_of(school.api(school.instructor), job)["warnings"] for job in jobs] == [[], []]


def test_a_refused_answer_changes_nothing_and_keeps_what_was_typed(school, ask):
    ask(PARKING[0])
    [gap] = gaps_of(school)
    assert answer(school, gap, text=" ").status_code == 400
    school.api(school.instructor).patch(f"/api/v1/courses/{school.course.id}", {"archived": True})

    page = school.client(school.instructor).post(f"/gaps/{gap['id']}", {"text": ANSWER}).text
    assert "archived" in page and ANSWER in page
    assert (counts(school), school.course.golden_questions.count()) == ([(PARKING[0], 1)], 0)


def test_a_dismissed_gap_stays_away_until_a_learner_sends_it(school, ask):
    ask(PARKING[0])
    school.api(school.assistant).patch(f"/api/v1/gaps/{gaps_of(school)[0]['id']}", {"status": "dismissed"})
    ask(PARKING[1])
    assert (counts(school), counts(school, status="dismissed")) == ([], [(PARKING[0], 2)])
    send(ask)
    assert counts(school) == [(PARKING[0], 2)]


def test_a_question_can_be_separated_from_its_gap(school, ask):
    ask(PARKING[0])
    ask(PARKING[1])
    api, address = school.api(school.instructor), f"/api/v1/gaps/{gaps_of(school)[0]['id']}/questions"
    second, first = api.get(address).json()["results"]

    assert api.post(f"{address}/{second['id']}/separate").json()["question"] == PARKING[1]
    assert api.post(f"{address}/{first['id']}/separate").status_code == 409
    ask(PARKING[1])
    assert counts(school) == [(PARKING[1], 2), (PARKING[0], 1)]


def test_gaps_that_were_nearly_grouped_are_offered_and_can_be_merged(school, ask):
    for question in (PARKING[0], "Where can I leave my bike?", "Who wrote Hamlet?"):
        ask(question)
    first, near, _other = gaps_of(school)
    api, address = school.api(school.assistant), f"/gaps/{first['id']}"
    assert api.get(f"/api/v1{address}").json()["similar"] == [near]
    assert near["question"] in school.client(school.assistant).get(address).text

    assert api.post(f"/api/v1{address}/merge", {"other": first["id"]}).status_code == 404
    assert school.client(school.assistant).post(f"{address}/merge", {"other": "none"}).status_code == 400
    assert school.client(school.assistant).post(f"{address}/merge", {"other": near["id"]}).status_code == 302
    ask(near["question"])
    assert counts(school) == [(PARKING[0], 3), ("Who wrote Hamlet?", 1)]


def test_vectors_of_another_embedder_are_made_again_and_not_compared(school, ask):
    ask(PARKING[0])
    gaps_of(school)
    Gap.objects.update(embedder="earlier model", centre=bytes(768 * 2))
    ask(PARKING[1])
    assert counts(school) == [(PARKING[0], 2)]


def test_the_inbox_opens_while_the_embedder_is_down_and_loses_nothing(school, ask, monkeypatch):
    def down(*arguments):
        raise SearchFailed

    ask(PARKING[0])
    with monkeypatch.context() as patch:
        patch.setattr(grouping, "embed", down)
        assert counts(school) == []
    assert counts(school) == [(PARKING[0], 1)]


def test_a_job_groups_questions_and_forgets_deleted_ones(school, ask):
    first = ask(PARKING[0])
    ask(PARKING[1])
    assert not Gap.objects.exists()
    chores.run_due(timezone.now() + timedelta(minutes=2))
    assert Ask.objects.filter(gap=Gap.objects.get()).count() == 2
    assert Chore.objects.filter(function__endswith="upkeep.tidy").exists()

    ask.api.delete(f"/api/v1/conversations/{first['conversation_id']}")
    upkeep.tidy()
    assert (counts(school), bytes(Gap.objects.get().centre)) == ([(PARKING[1], 1)], b"")
    ask.api.delete(f"/api/v1/conversations/{ask.last['conversation_id']}")
    upkeep.tidy()
    assert not Gap.objects.exists()


def test_a_signature_does_not_name_its_learner_to_the_staff(school, ask):
    signed = ["Hi, Lena here. {}", "{} - Lena", "{}\nBrandt", "{} thank you lena!", "{} Cheers, Lena"]
    for form in signed:
        ask(form.format(PARKING[0]))
    staff = school.api(school.instructor)
    answers = staff.get(f"/api/v1/courses/{school.course.id}/answers").json()["results"]
    assert [answer["question"].count("[name]") for answer in answers] == [1] * len(signed)
    assert gaps_of(school) and all("[name]" in gap["question"] for gap in gaps_of(school))
    ask(f"My student id is 20261234. {PARKING[0]}")
    pages = [f"/gaps/{gap['id']}" for gap in gaps_of(school)] + [f"/messages/{ask.last['message_id']}/why"]
    shown = " ".join(school.client(school.instructor).get(page).text for page in pages)
    assert "My student id is [id]" in shown and "20261234" not in shown
    ask("How long is the river Lena?")
    assert "How long is the river Lena?" in [gap["question"] for gap in gaps_of(school)]


def test_answering_a_gap_keeps_the_leak_check_that_has_the_same_question(school, ask):
    seat = instructor_seat_in(school.instructor, school.course.id)
    check = add_golden_question(seat, PARKING[0], kind="leak", evidence=[{"doc": "key.md"}])
    ask(PARKING[0])
    assert answer(school, gaps_of(school)[0], text=ANSWER).status_code == 202
    check.refresh_from_db()
    assert (check.kind, check.evidence[0]["doc"]) == ("leak", "key.md")


def test_an_answer_that_was_meant_for_fewer_than_all_learners_is_not_published(school, ask):
    ask(PARKING[0])
    [gap] = gaps_of(school)
    limits = {"visibility": "staff", "groups": [], "releaseAt": "2999-01-01", "staff_only": True, "kind": "answer_key"}
    for name, value in limits.items():
        refused = answer(school, gap, text=ANSWER, **{name: value})
        assert (refused.status_code, f"'{name}'" in refused.text, "every learner" in refused.text) == (400, True, True)
    wrapped = answer(school, gap, text=ANSWER, metadata={"visibility": "staff"})
    assert wrapped.json()["detail"].startswith("There is no field 'metadata.visibility': an answer is published")
    assert counts(school) == [(PARKING[0], 1)]
    assert answer(school, gap, text=ANSWER, ticket="T-7", metadata={"kind": "parking"}).status_code == 202


def test_answering_a_gap_keeps_the_staffs_own_evidence_and_what_they_held_out(school, ask):
    seat = instructor_seat_in(school.instructor, school.course.id)
    exam = add_golden_question(seat, "When is the final exam?", evidence=[{"doc": "syllabus.md"}], answer="14 December")
    parking = add_golden_question(seat, PARKING[0], kind="not-covered", split="held-out")
    for golden in (exam, parking):
        ask(golden.question)
        send(ask)
    gaps = gaps_of(school)
    for text in ("Ask at the desk.", ANSWER):
        assert [answer(school, gap, text=text).status_code for gap in gaps] == [202, 202]

    exam.refresh_from_db()
    parking.refresh_from_db()
    assert (exam.evidence[0]["doc"], exam.answer) == ("syllabus.md", "14 December")
    assert (parking.kind, parking.split, parking.answer) == ("answerable", "held-out", ANSWER)
