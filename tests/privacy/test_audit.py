from accounts.models import AuditEntry
from tests.chat.asking import Asker, stock


def test_the_audit_log_says_what_each_answer_drew_on_but_not_who_asked_or_what(school):
    _handbook, syllabus = stock(school)
    answer = Asker(school)("When is the final exam?")
    Asker(school)("Who wrote Hamlet?")

    entry = AuditEntry.objects.get(action="answer.given")
    assert (entry.actor_id, entry.target) == (None, f"message:{answer['message_id']}")
    assert entry.details == {
        "documents": [str(syllabus.id)],
        "passages": [step["chunk_id"] for step in answer["retrieval_trace"] if step["used"]],
        "cited": [[str(syllabus.version_id), *each["span"]] for each in answer["citations"]],
    }
    assert f"documents: {syllabus.title}<" in school.client(school.owner).get("/audit?action=answer").text
    assert answer["message_id"] not in school.client(school.owner).get("/audit").text
    assert answer["message_id"] in school.client(school.owner).get("/audit.csv").getvalue().decode()


def test_a_document_is_shown_by_its_title_to_admins_until_it_is_deleted(school):
    document, api = stock(school)[0], school.api(school.instructor)
    path = f"/api/v1/courses/{school.course.id}/documents/{document.doc_id}"
    group = api.post(f"/api/v1/courses/{school.course.id}/groups", {"name": "Monday"}).json()["id"]
    api.patch(path, {"title": "<Ada's> marks", "groups": [group]})

    def page_and_file(member):
        return (school.client(member).get(f"/audit{end}?action=document").getvalue().decode() for end in ("", ".csv"))

    page, file = page_and_file(school.owner)
    assert "&lt;Ada&#x27;s&gt; marks" in page and "groups: Monday" in page and str(document.id) not in page
    assert f'''"<Ada's> marks","document:{document.id}"''' in file
    assert not any("marks" in each for each in page_and_file(school.instructor))
    api.delete(path)
    assert all(str(document.id) in each and "marks" not in each for each in page_and_file(school.owner))
    assert "marks" not in str(list(AuditEntry.objects.values()))


def test_every_kind_of_export_is_logged(school):
    owner = school.client(school.owner)
    for address in ("/audit.csv", "/usage/export", f"/courses/{school.course.id}/report-card/questions/export"):
        assert owner.get(address).status_code == 200
    for address in ("/privacy/export", "/data/export"):
        assert owner.post(address).status_code == 200
    logged = AuditEntry.objects.filter(actor_id=school.owner.id, action__endswith=".exported").order_by("id")
    assert [entry.action.partition(".")[0] for entry in logged] == [
        "audit",
        "usage",
        "golden_set",
        "member",
        "organization",
    ]
