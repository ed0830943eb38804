from django.core.files.uploadedfile import SimpleUploadedFile

from tests.evaluation.pottery import HOW_HOT, KILN, add_golden_set, add_material
from tutor.courses.access import staff_seat_in
from tutor.evaluation import golden
from tutor.evaluation.models import GoldenQuestion, Origin


def test_staff_add_change_and_delete_over_the_api(school):
    api, address = school.api(school.assistant), f"/api/v1/courses/{school.course.id}/golden-questions"
    german = "Wie heiß wird der Ofen beim ersten Brand der Töpfe?"
    added = api.post(address, {"question": german, "evidence": [{"doc": "kiln.md"}]})
    assert (added.status_code, added.json()["language"], added.json()["verdict"]) == (201, "de", "")
    one = f"{address}/{added.json()['id']}"

    again = api.post(address, {"question": f" {german.lower()}", "kind": "not-covered"})
    assert (again.json()["id"], again.json()["evidence"]) == (added.json()["id"], [])
    assert api.patch(one, {"kind": "leak"}).json()["code"] == "invalid_golden_question"
    changed = api.patch(one, {"kind": "leak", "evidence": [{"quote": "celadon"}]})
    assert changed.json()["evidence"] == [{"doc": "", "quote": "celadon"}]
    api.post(address, {"question": "Who won?", "kind": "off-topic"})
    assert api.patch(one, {"question": "who won?"}).status_code == 409

    assert school.api(school.learner).get(address).status_code == 403
    assert api.delete(one).status_code == 204
    assert [row["question"] for row in api.get(address).json()["results"]] == ["Who won?"]


def test_an_import_is_all_or_nothing_and_can_be_repeated(school, monkeypatch):
    api, address = school.api(school.instructor), f"/api/v1/courses/{school.course.id}/golden-questions/file"

    def send(text):
        return api.post(address, {"file": SimpleUploadedFile("set.csv", text.encode())}, format="multipart").json()

    assert "Line 3" in send("question,doc\nWhen?,a.md\nWhere?,\n")["detail"]
    assert not GoldenQuestion.objects.exists()
    assert send("question,doc\nWhen?,a.md\nWhere?,a.md\n") == {"added": 2, "changed": 0, "unchanged": 0}
    assert send("question,doc\nWhen?,a.md\nWhere?,b.md\nWho?,b.md\n") == {"added": 1, "changed": 1, "unchanged": 1}
    assert send(api.get(address, {"type": "csv"}).getvalue().decode()) == {"added": 0, "changed": 0, "unchanged": 3}
    monkeypatch.setattr(golden, "MOST_QUESTIONS", 4)
    assert send("question,doc\nWhy?,a.md\nHow?,a.md\n")["code"] == "golden_set_full"
    assert GoldenQuestion.objects.count() == 3


def test_the_edit_page_keeps_what_it_does_not_show(school):
    history = [{"role": "user", "content": "What is bisque?"}, {"role": "assistant", "content": "A first firing."}]
    evidence = [{"doc": "gone.md", "quote": KILN}, {"doc": "other.md", "quote": ""}]
    seat = staff_seat_in(school.instructor, school.course.id)
    added = golden.add_golden_question(seat, "How hot is it?", history=history, evidence=evidence)
    client, page = school.client(school.instructor), f"/courses/{school.course.id}/report-card/questions/{added.id}"

    shown = client.get(page).context["form"].initial
    assert "Say where the answer is" not in client.post(page, shown | {"answer": "950"}, follow=True).text
    added.refresh_from_db()
    assert (added.answer, added.history, added.evidence) == ("950", history, evidence)


def test_a_copy_of_the_course_has_the_set_and_a_deleted_document_takes_its_copied_words(school):
    add_material(school)
    add_golden_set(school)
    seat, api = staff_seat_in(school.instructor, school.course.id), school.api(school.instructor)
    evidence = [{"doc": "kiln", "quote": KILN}]
    grown = golden.add_golden_question(seat, "What heat?", evidence=evidence, answer=KILN, origin=Origin.FEEDBACK)
    copy = api.post(f"/api/v1/courses/{school.course.id}/copies", {"title": "Next term"}).json()["id"]

    api.delete(f"/api/v1/courses/{school.course.id}/documents/kiln")
    grown.refresh_from_db()
    assert (grown.evidence, grown.answer) == ([{"doc": "kiln", "quote": ""}], "")
    assert school.course.golden_questions.get(question=HOW_HOT).evidence[0]["quote"] == KILN
    assert GoldenQuestion.objects.filter(course=copy).count() == 5
    assert GoldenQuestion.objects.get(course=copy, question="What heat?").evidence == evidence
