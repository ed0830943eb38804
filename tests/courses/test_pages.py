from datetime import UTC, datetime

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.db import connection
from django.test.utils import CaptureQueriesContext

from retrieval.models import Document
from tests.courses.driving import GLAZE, KILN, texts
from tests.documents import add_document, make_pdf
from tutor.courses import reading
from tutor.courses.courses import create_course
from tutor.courses.models import Group


@pytest.fixture
def course(school):
    return f"/courses/{school.course.id}"


def test_the_start_page_takes_a_learner_with_one_course_into_it(school, course):
    assert school.client(school.learner).get("/").url == course
    assert "Ask your instructor" in school.client(school.visitor).get("/", follow=True).text


def test_without_script_one_refused_file_does_not_stop_the_others(school, course):
    files = [SimpleUploadedFile("old.doc", b"text"), SimpleUploadedFile("Solutions.txt", KILN.encode())]
    page = school.client(school.instructor).post(f"{course}/documents/upload", {"files": files}, follow=True).text

    assert "old.doc: This is the old Word format" in page and "Its name suggests answers" in page
    assert Document.objects.get().job.status == "ready"


def test_several_documents_are_changed_at_once_but_only_of_this_course(school, course):
    ids = [add_document(school, f"{number}.txt", KILN).id for number in range(3)]
    foreign = add_document(school, "other.txt", GLAZE, course=create_course("Glass", by=school.owner))
    client = school.client(school.instructor)

    client.post(f"{course}/documents/several", {"action": "staff", "documents": ids[:2]})
    client.post(f"{course}/documents/several", {"action": "delete", "documents": ids[1:]})
    client.post(f"{course}/documents/several", {"action": "delete", "documents": [foreign.id]})

    assert dict(Document.objects.values_list("source", "staff_only")) == {"0.txt": True, "other.txt": False}


def test_a_note_is_written_and_edited(school, course):
    client, api = school.client(school.instructor), school.api(school.learner)
    client.post(f"{course}/documents/note", {"title": "Using node.js", "content": f"**{KILN}**"})
    note = Document.objects.get()
    assert (note.title, texts(api, school.course, "bisque")) == ("Using node.js", [KILN])

    assert f"**{KILN}**" in client.get(f"{course}/documents/{note.id}/note").text
    client.post(f"{course}/documents/{note.id}/note", {"title": "Using node.js", "content": GLAZE})
    assert (Document.objects.get().title, texts(api, school.course, "bisque celadon")) == ("Using node.js", [GLAZE])


def test_the_details_form_changes_only_what_was_touched(school, course):
    school.organization.time_zone = "America/New_York"
    school.organization.save()
    document = add_document(school, "kiln.txt", KILN, visibility="staff")
    # Opened while learners could still read it.
    form = {"title": "Kilns", "visibility": "learners", "initial-visibility": "learners", "due_at": "2030-01-07T09:00"}
    client = school.client(school.instructor)

    client.post(f"{course}/documents/{document.id}", form)
    document = Document.objects.get()
    assert (document.title, document.staff_only) == ("Kilns", True)
    assert document.material.due_at == datetime(2030, 1, 7, 14, tzinfo=UTC)

    client.post(f"{course}/documents/{document.id}", form | {"initial-visibility": "staff"})
    assert not Document.objects.get().staff_only
    assert school.client(school.assistant).post(f"{course}/documents/{document.id}", form).status_code == 403
    assert school.client(school.learner).get(f"{course}/documents/{document.id}").status_code == 403


def test_an_upload_is_never_served_as_active_content(school, course):
    html = "<p>Glaze &lt;script&gt;alert(1)&lt;/script&gt;</p><script>alert(2)</script>"
    document = add_document(school, "<b>émail.html", html)
    client = school.client(school.learner)

    file = client.get(f"{course}/material/{document.id}/download")
    assert file.getvalue() == html.encode()
    assert (file["Content-Type"], file["X-Content-Type-Options"]) == ("application/octet-stream", "nosniff")
    assert file["Content-Disposition"].startswith("attachment") and "sandbox" in file["Content-Security-Policy"]
    page = client.get(f"{course}/material/{document.id}").text
    assert "&lt;script&gt;alert(1)" in page and "<script>alert" not in page and "<b>" not in page


def test_formulas_are_typeset_and_prices_are_not(school, course):
    document = add_document(school, "clay.md", "Clay shrinks by $s^2$. The kit is $15 and the book is $60.")
    page = school.client(school.learner).get(f"{course}/material/{document.id}").text

    assert page.count("<math") == 1 and "The kit is $15 and the book is $60." in page


def test_a_long_document_is_read_in_parts_and_opens_at_a_page(school, course, monkeypatch):
    monkeypatch.setattr(reading, "PART_CHARACTERS", 10)
    document = add_document(school, "book.pdf", make_pdf([KILN, GLAZE, "Raku is fired fast."]))
    client = school.client(school.learner)

    second = client.get(f"{course}/material/{document.id}?at=2").text
    assert GLAZE in second and KILN not in second and 'id="page-2"' in second
    assert "Raku" in client.get(f"{course}/material/{document.id}?at=99999999999999").text
    assert KILN in client.get(f"{course}/material/{document.id}?at=x&page=y").text


def test_material_is_in_reading_order(school, course):
    for name in ("week 10", "Week 2", "week 1", "syllabus"):
        add_document(school, f"{name}.txt", KILN, pinned=name == "week 10")

    page = school.client(school.learner).get(f"{course}/material").context["page"]
    assert [document.title for document in page] == ["week 10", "syllabus", "week 1", "Week 2"]


def test_a_preview_shows_one_browser_what_a_group_sees(school, course):
    group = Group.objects.create(course=school.course, name="Monday")
    add_document(school, "key.txt", KILN, visibility="staff")
    add_document(school, "monday.txt", GLAZE, groups=[group.id])
    client = school.client(school.assistant)

    def listed(browser):
        return [document.source for document in browser.get(f"{course}/material").context["page"]]

    client.post(f"{course}/preview")
    assert listed(client) == []
    client.post(f"{course}/preview", {"groups": [group.id]})
    assert listed(client) == ["monday.txt"] and "End the preview" in client.get(f"{course}/material").text
    assert listed(school.client(school.assistant)) == ["key.txt", "monday.txt"]
    client.post(f"{course}/preview/end")
    assert listed(client) == ["key.txt", "monday.txt"]
    assert school.client(school.learner).post(f"{course}/preview", {"groups": [group.id]}).status_code == 403


def test_no_list_makes_more_queries_for_more_rows(school, course):
    client, api = school.client(school.instructor), school.api(school.instructor)

    def grow_and_count(number):
        group = Group.objects.create(course=school.course, name=str(number))
        add_document(school, f"{number}.txt", KILN, groups=[group.id])
        create_course(str(number), by=school.instructor)
        with CaptureQueriesContext(connection) as queries:
            for page in ("/courses", f"{course}/documents", f"{course}/material", f"{course}/settings/groups"):
                assert client.get(page).status_code == 200
            for path in ("/courses", f"{course}/documents", f"{course}/groups"):
                assert api.get(f"/api/v1{path}").status_code == 200
        return len(queries)

    grow_and_count(0)
    assert grow_and_count(1) == grow_and_count(2)


def test_a_copy_has_to_be_given_a_title_of_its_own(school):
    browser, course = school.client(school.instructor), f"/courses/{school.course.id}"
    assert not browser.get(f"{course}/settings").context["copy_form"]["title"].value()
    assert "required" in browser.post(f"{course}/copy", {"copy-shift_days": 0}).context["copy_form"].errors["title"][0]
    browser.post(f"{course}/copy", {"copy-title": "Pottery 101, spring", "copy-shift_days": 0})
    listed = browser.get("/courses").context["sidebar_courses"]
    assert [each.title for each in listed] == ["Pottery 101", "Pottery 101, spring"]


@pytest.mark.parametrize(("typed", "year"), [("1.096", 2033), ("-365", 2029)])
def test_a_copys_dates_move_by_the_days_as_people_type_them(school, typed, year):
    add_document(school, "kiln.txt", KILN, release_at=datetime(2030, 6, 1, tzinfo=UTC))
    body = {"copy-title": "Spring", "copy-shift_days": typed}
    school.client(school.instructor).post(f"/courses/{school.course.id}/copy", body)
    assert Document.objects.latest("created_at").release_at == datetime(year, 6, 1, tzinfo=UTC)


def test_a_release_time_past_the_calendars_end_is_refused(school, course):
    school.organization.time_zone = "America/New_York"
    school.organization.save()
    document, client = add_document(school, "kiln.txt", KILN), school.client(school.instructor)

    page = client.post(f"{course}/documents/{document.id}", {"title": "Kiln", "release_at": "9999-12-31T23:59"})
    assert texts(school.api(school.learner), school.course, "bisque") == [KILN]
    assert "Give a year from 1900 to 2999." in page.text
