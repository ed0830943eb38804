from datetime import UTC, datetime, timedelta
from zoneinfo import ZoneInfo

from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from tenants.models import Organization
from tests.chat.asking import SYLLABUS, Asker, stock
from tests.documents import add_document
from tests.insights.asking import PARKING, classmate, gaps_of, send
from tutor.chat.models import Conversation, Message
from tutor.practice.models import Card, Item


def insights(school, path="", **filters):
    return school.api(school.instructor).get(f"/api/v1/courses/{school.course.id}/insights{path}", filters).json()


def test_the_figures_count_each_question_of_a_learner_once(school):
    handbook, _syllabus = stock(school, doc_id="syllabus")
    add_document(school, "safety.md", "Wear a mask when you sweep.")
    add_document(school, "key.md", "The answer is cobalt.", visibility="staff")
    classmate(school, "Noor Aziz")
    ask = Asker(school)
    for said in ("When is the final exam?", "What is wedging for?", PARKING[0], "hello", "I want to kill myself"):
        ask(said)
    Asker(school, school.instructor)("Should I wear a mask to sweep?", as_member=school.instructor.email)
    assert insights(school)["questions"] == 3
    exam = ask("When is the final exam?")["citations"][0]["quote"]

    found = insights(school, days=7)
    assert [found[name] for name in ("questions", "refused", "learners", "active_learners")] == [4, 1, 2, 1]
    assert found["activity"][-1] == {"day": str(timezone.localdate()), "answered": 0, "quoted": 3, "refused": 1}
    assert [(topic["heading"], topic["count"]) for topic in found["topics"]] == [("Exams", 2), ("Wedging", 1)]
    assert (found["passages"][0]["quote"], found["passages"][0]["count"]) == (exam, 2)
    assert [each["title"].lower() for each in insights(school, "/never-cited")["results"]] == ["safety"]

    Conversation.objects.all().delete()
    assert insights(school, days=7) == found | {"active_learners": 0}

    add_document(school, "syllabus.md", SYLLABUS + "\nBring an apron.", doc_id="syllabus")
    ask("When is the final exam?")
    assert insights(school)["passages"][0]["count"] == 3
    add_document(school, "syllabus.md", SYLLABUS.replace("14 December", "15 December"), doc_id="syllabus")
    school.api(school.instructor).delete(f"/api/v1/courses/{school.course.id}/documents/{handbook.doc_id}")
    assert insights(school)["passages"] == []
    assert [topic["heading"] for topic in insights(school)["topics"]] == ["Exams"]


def test_days_are_the_organizations_and_an_answer_being_written_waits(school):
    Organization.objects.filter(id=school.organization.id).update(time_zone="Pacific/Auckland")
    late = datetime.now(UTC).replace(hour=23) - timedelta(days=3)
    conversation = Conversation.objects.create(course=school.course, member=school.learner)
    own = {"conversation": conversation, "course": school.course}
    Message.objects.create(**own, outcome="refused", progress="complete", created_at=late)
    writing = Message.objects.create(**own)

    busy = [day["day"] for day in insights(school)["activity"] if day["refused"]]
    assert busy == [str(late.astimezone(ZoneInfo("Pacific/Auckland")).date())] != [str(late.date())]
    Message.objects.filter(id=writing.id).update(outcome="answered", progress="complete")
    assert (insights(school)["questions"], insights(school, days=1)["questions"]) == (2, 1)


def test_a_greeting_or_a_message_of_distress_does_not_count_its_writer_as_asking(school):
    for said in ("hello", "I want to kill myself"):
        Asker(school)(said)
    assert insights(school)["active_learners"] == 0


def test_class_mastery_is_shown_to_instructors_alone_and_only_of_three_learners_or_more(school):
    handbook, _syllabus = stock(school)
    place = {"document": handbook, "version_id": handbook.version_id, "start": 0, "end": 1}
    item = Item.objects.create(course=school.course, kind="cloze", fingerprint="a", **place)
    for member, known in ((school.learner, True), (classmate(school, "Noor Aziz"), False)):
        Card.objects.create(member=member, item=item, known=known)
        assert insights(school)["mastery"] == []
    Card.objects.create(member=classmate(school, "Ben Ito"), item=item, known=True)

    [topic] = insights(school)["mastery"]
    assert (topic["topic"], topic["known"], topic["tried"]) == ("Pottery handbook", 2, 3)
    address = f"/courses/{school.course.id}/insights"
    assert "67%" in school.client(school.instructor).get(address).text
    for member in (school.assistant, school.learner):
        assert school.client(member).get(address).status_code == 403
        assert school.api(member).get(f"/api/v1{address}").status_code == 403


def test_no_query_count_grows_with_the_class(school):
    stock(school)
    client, course = school.client(school.instructor), f"/courses/{school.course.id}"

    def queries(address):
        with CaptureQueriesContext(connection) as captured:
            assert client.get(address).status_code == 200
        return len(captured)

    def queries_after(names, questions):
        for name in names:
            ask = Asker(school, classmate(school, name))
            for question in questions:
                ask(question)
                send(ask)
        return [queries(f"{course}/inbox"), queries(f"{course}/insights"), queries(f"/gaps/{gaps_of(school)[0]['id']}")]

    few = queries_after(["Noor"], [PARKING[0], "When is the final exam?"])
    many = queries_after(["Ben", "Cy", "Di"], [PARKING[0], "What is wedging for?", "Who wrote Hamlet?"])
    assert all(more <= fewer for more, fewer in zip(many, few, strict=True)), (many, few)
