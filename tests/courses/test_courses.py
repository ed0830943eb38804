import threading
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime

import pytest
from django.db import connection
from django.http import Http404

from accounts.models import AuditEntry
from retrieval import ingest
from retrieval.index import api as index
from retrieval.index import segments
from retrieval.index.models import Passage
from retrieval.models import Collection, Document
from retrieval.signals import document_created
from tenants.context import enter
from tests.courses.driving import GLAZE, KILN, address, send, sources, texts
from tests.courses.working import Worker, stored_files
from tests.database import execute
from tests.documents import add_document, make_zip
from tests.live import wait_for
from tutor.courses.access import own_seat_in
from tutor.courses.courses import delete_course
from tutor.courses.documents import write_note
from tutor.courses.models import Course, Group


def test_instructors_create_courses_and_learners_list_only_their_own(school):
    made = school.api(school.instructor).post("/api/v1/courses", {"title": "Glass 101"})
    learner = school.api(school.learner)

    assert made.status_code == 201
    assert learner.post("/api/v1/courses", {"title": "Mine"}).status_code == 403
    assert [course["title"] for course in learner.get("/api/v1/courses").json()["results"]] == ["Pottery 101"]
    assert len(school.api(school.owner).get("/api/v1/courses").json()["results"]) == 2


def test_a_copy_has_the_documents_and_groups_but_no_people_and_embeds_nothing(school, monkeypatch):
    school.organization.time_zone = "Europe/Berlin"
    school.organization.save()
    group = Group.objects.create(course=school.course, name="Monday")
    winter = datetime(2020, 1, 6, 8, tzinfo=UTC)
    add_document(school, "kiln.txt", KILN, doc_id="kiln", release_at=winter, due_at=winter, pinned=True)
    add_document(school, "monday.txt", "Monday fires raku.", doc_id="monday", groups=[group.id])
    add_document(school, "all.zip", make_zip({"key.txt": GLAZE}), doc_id="all", kind="answer_key")
    api = school.api(school.instructor)
    send(api, school.course, "torn.pdf", "%PDF-1.4")

    with monkeypatch.context() as patch:
        patch.setattr(segments, "embedder", None)
        reply = api.post(f"/api/v1/courses/{school.course.id}/copies", {"title": "Summer", "shift_days": 182})
    copy = Course.objects.get(id=reply.json()["id"])
    assert api.delete(f"/api/v1/courses/{school.course.id}").status_code == 204

    kiln = api.get(address(copy, "kiln")).json()
    assert (kiln["release_at"], kiln["due_at"], kiln["pinned"]) == ("2020-07-06T09:00:00+02:00",) * 2 + (True,)
    assert api.get(address(copy, "monday")).json()["groups"] == [str(copy.groups.get(name="Monday").id)]
    assert api.get(address(copy, "all/key.txt")).json()["archive_id"] == api.get(address(copy, "all")).json()["id"]
    assert [enrolment.member for enrolment in copy.enrolments.all()] == [school.instructor]
    assert texts(api, copy, "bisque raku celadon") == [KILN]
    assert len(texts(api, copy, "bisque raku celadon", as_member=school.instructor.id)) == 3
    assert api.get(f"/api/v1/documents/{kiln['id']}/file").getvalue() == KILN.encode()


def test_a_copy_returns_before_any_indexing_and_outlives_an_original_that_goes_meanwhile(school, monkeypatch):
    add_document(school, "kiln.txt", KILN, doc_id="kiln")
    worker, api = Worker(monkeypatch), school.api(school.instructor)
    send(api, school.course, "unread.txt", GLAZE)

    copy = Course.objects.get(id=api.post(f"/api/v1/courses/{school.course.id}/copies", {"title": "B"}).json()["id"])
    assert api.get(address(copy, "kiln")).json()["job"]["status"] == "queued"
    api.delete(f"/api/v1/courses/{school.course.id}")
    worker.drain()

    assert sorted(texts(api, copy, "bisque celadon")) == sorted([KILN, GLAZE])
    assert len(stored_files()) == 2
    api.delete(f"/api/v1/courses/{copy.id}")
    assert stored_files() == []


def test_a_copy_keeps_context_lines_and_reads_no_file(school, monkeypatch):
    version = add_document(school, "kiln.txt", KILN).version
    index.describe(version, {Passage.objects.get().id: "From the wombat chapter."})
    index.embed_passages(version)
    monkeypatch.setattr(segments, "embedder", None)
    monkeypatch.setattr(ingest, "read", None)

    school.api(school.instructor).post(f"/api/v1/courses/{school.course.id}/copies", {"title": "B"})

    assert Passage.objects.filter(context__contains="wombat").count() == 2
    assert list(Document.objects.values_list("job__status", flat=True)) == ["ready"] * 2


def test_deleting_a_course_leaves_nothing(school):
    add_document(school, "all.zip", make_zip({"kiln.txt": KILN}))
    add_document(school, "glaze.txt", GLAZE)
    client, page = school.client(school.instructor), f"/courses/{school.course.id}/delete"

    client.post(page, {"title": "Pottery"})
    assert Course.objects.exists()
    client.post(page, {"title": "Pottery 101"})

    assert [model.objects.count() for model in (Course, Collection, Document, Passage)] == [0] * 4
    assert stored_files() == []


def test_deleting_a_course_waits_for_an_upload_and_a_later_one_is_told_that_it_is_gone(school, monkeypatch):
    Worker(monkeypatch)
    seat, storing = own_seat_in(school.instructor, school.course.id), threading.Event()

    def once_the_deletion_waits(**kwargs):
        storing.set()
        wait_for(lambda: execute("SELECT 1 FROM pg_locks WHERE NOT granted"), 10)

    def delete():
        storing.wait(10)
        with enter(school.organization):
            delete_course(seat)
        connection.close()

    document_created.connect(once_the_deletion_waits)
    with ThreadPoolExecutor() as threads:
        deleting = threads.submit(delete)
        write_note(seat, "note.md", "Kilns are hot.")
        deleting.result()
    document_created.disconnect(once_the_deletion_waits)

    assert (Document.objects.count(), stored_files()) == (0, [])
    with pytest.raises(Http404):
        write_note(seat, "late.md", "So are ovens.")


def test_an_archived_course_is_read_but_takes_no_documents(school):
    add_document(school, "kiln.txt", KILN)
    api, course = school.api(school.instructor), f"/api/v1/courses/{school.course.id}"

    assert api.patch(course, {"archived": True}).json()["archived_at"]
    assert send(api, school.course, "glaze.txt", GLAZE).json()["code"] == "course_archived"
    assert texts(school.api(school.learner), school.course, "bisque") == [KILN]
    assert api.patch(course, {"archived": False, "title": "Clay"}).json()["title"] == "Clay"
    assert send(api, school.course, "glaze.txt", GLAZE).status_code == 202
    actions = AuditEntry.objects.filter(action__startswith="course.").order_by("id").values_list("action", flat=True)
    assert list(actions) == ["course.created", "course.archived", "course.changed", "course.restored"]


def test_deleting_a_group_never_opens_its_documents_to_everyone(school):
    api, groups = school.api(school.instructor), f"/api/v1/courses/{school.course.id}/groups"
    monday, tuesday = (api.post(groups, {"name": name}).json()["id"] for name in ("Monday", "Tuesday"))
    assert api.patch(f"{groups}/{tuesday}", {"name": "Monday"}).status_code == 409
    add_document(school, "one.txt", KILN, doc_id="one", groups=[monday])
    add_document(school, "both.txt", GLAZE, doc_id="both", groups=[monday, tuesday])

    assert api.delete(f"{groups}/{monday}").status_code == 204

    access = [api.get(address(school.course, name)).json() for name in ("one", "both")]
    assert [(each["visibility"], each["groups"]) for each in access] == [("staff", []), ("learners", [tuesday])]
    assert sources(api, school.course, "bisque celadon") == []


def test_only_staff_ask_as_someone_else_and_never_as_their_betters(school, other_school):
    def status(caller, named):
        body = {"course_id": school.course.id, "query": "kiln", "as_member": named}
        return school.api(caller).post("/api/v1/search", body).status_code

    assert status(school.learner, school.learner.email) == status(school.assistant, school.learner.id) == 200
    assert status(school.learner, school.assistant.id) == status(school.learner, "nobody@example.org") == 403
    assert status(school.assistant, school.instructor.id) == status(school.instructor, school.owner.id) == 403
    assert status(school.owner, school.visitor.id) == status(school.owner, other_school.learner.id) == 404
    entry = AuditEntry.objects.get(action="course.asked_as_member")
    assert (entry.actor_id, entry.details) == (school.assistant.id, {"member": str(school.learner.id)})
