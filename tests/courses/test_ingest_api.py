import json

import pytest

from accounts.models import AuditEntry
from retrieval.models import Document
from tests.courses.driving import GLAZE, KILN, address, job_of, search, send, sources, texts, upload
from tests.documents import make_pdf


def test_an_uploaded_pdf_is_found_on_its_page(school):
    api = school.api(school.instructor)
    accepted = upload(api, school.course, "Handbook.PDF", make_pdf([KILN, GLAZE]))

    assert job_of(api, accepted) == {
        "id": accepted["ingest_job_id"],
        "status": "ready",
        "progress": 1,
        "error": None,
        "warnings": [],
    }
    best = search(school.api(school.learner), school.course, "why is celadon green")[0]
    assert (best["doc_id"], best["source"], best["page"], best["text"]) == (
        accepted["doc_id"],
        "Handbook.PDF",
        2,
        GLAZE,
    )
    text = api.get(f"/api/v1/documents/{best['document_id']}/text").json()["text"]
    assert text[slice(*best["span"])] == GLAZE


@pytest.mark.parametrize("source", ["Week 1", "https://lms.example/pages/week.1", "slides.pdf", "all.zip", "notes.txt"])
def test_typed_text_keeps_its_source_whatever_that_ends_in(school, source):
    api = school.api(school.instructor)
    api.post("/api/v1/ingest/document", {"course_id": school.course.id, "source": source, "content": KILN})

    assert [(hit["source"], hit["text"]) for hit in search(api, school.course, "bisque")] == [(source, KILN)]


def test_a_misspelt_field_does_not_open_a_document_to_learners(school):
    api = school.api(school.instructor)
    refused = send(api, school.course, "key.txt", KILN, visiblity="staff")
    assert refused.json()["detail"] == "There is no field 'visiblity'. Use `visibility`."
    assert (refused.status_code, Document.objects.count()) == (400, 0)

    upload(api, school.course, "key.txt", KILN, doc_id="key", tenant_id=school.organization.slug)
    key = address(school.course, "key")
    assert api.patch(key, {"staff_only": True}).status_code == 400
    assert api.patch(key, api.get(key).json() | {"visibility": "staff"}).json()["visibility"] == "staff"


def test_sending_a_doc_id_again_replaces_the_text_and_keeps_what_is_left_out(school):
    api = school.api(school.instructor)
    fields = {"visibility": "staff", "pinned": True, "metadata": json.dumps({"week": 3}), "due_at": "2030-01-01T09:00Z"}
    upload(api, school.course, "old.txt", KILN, doc_id="unit/3", **fields)
    upload(api, school.course, "new.txt", GLAZE, doc_id="unit/3")

    document = api.get(address(school.course, "unit/3")).json()
    kept = [document[name] for name in ("source", "visibility", "pinned", "metadata", "due_at")]
    assert kept == ["new.txt", "staff", True, {"week": 3}, "2030-01-01T09:00:00Z"]
    assert texts(api, school.course, "bisque firing", as_member=school.instructor.email) == [GLAZE]
    assert texts(api, school.course, "celadon") == []


def test_a_failed_replacement_leaves_the_old_version_serving(school):
    api = school.api(school.instructor)
    upload(api, school.course, "notes.txt", KILN, doc_id="notes")
    job = job_of(api, upload(api, school.course, "notes.pdf", b"%PDF-1.7 and then nothing", doc_id="notes"))

    assert job["status"] == "failed" and "damaged" in job["error"]
    assert [(hit["source"], hit["text"]) for hit in search(api, school.course, "bisque")] == [("notes.txt", KILN)]


def test_the_same_file_sent_twice_is_one_document_and_a_namesake_is_pointed_out(school):
    api = school.api(school.instructor)
    first, again = (upload(api, school.course, "notes.txt", KILN) for _ in range(2))
    namesake = upload(api, school.course, "notes.txt", GLAZE)

    assert again == first
    assert Document.objects.count() == 2
    assert "same file name" in job_of(api, namesake)["warnings"][0]


def test_an_answer_key_is_staff_only_unless_told_otherwise(school):
    api = school.api(school.instructor)
    upload(api, school.course, "hidden.txt", KILN, kind="answer_key")
    upload(api, school.course, "shown.txt", GLAZE, kind="answer_key", visibility="learners")
    later = upload(api, school.course, "later.txt", "Raku is fired fast.")
    api.patch(address(school.course, later["doc_id"]), {"kind": "answer_key"})

    assert sources(api, school.course, "bisque celadon raku") == ["shown.txt"]


def test_bad_uploads_are_refused_with_the_cause_and_store_nothing(school):
    api = school.api(school.instructor)
    cases = [
        ("old.doc", "text", {}, 422, ".docx"),
        ("blank.txt", "", {}, 422, "empty"),
        ("a.txt", KILN, {"metadata": "[1]"}, 400, "metadata"),
        ("a.txt", KILN, {"metadata": '{"a": "\\u0000"}'}, 400, "NUL"),
        ("a.txt", KILN, {"metadata": '{"a": NaN}'}, 400, "JSON"),
        ("a.txt", KILN, {"groups": [school.course.id]}, 400, "not a group"),
        ("a.txt", KILN, {"visibility": "everyone"}, 400, "visibility"),
        ("a.txt", KILN, {"release_at": "soon"}, 400, "release_at"),
        ("a.txt", KILN, {"source": "a", "content": "b"}, 400, "either"),
    ]
    for name, content, fields, status, cause in cases:
        reply = send(api, school.course, name, content, **fields)
        assert (reply.status_code, cause in reply.json()["detail"]) == (status, True), reply.json()
    assert not Document.objects.exists()


def test_filters_narrow_a_search(school):
    api = school.api(school.instructor)
    upload(api, school.course, "kiln.txt", KILN, doc_id="kiln", metadata=json.dumps({"week": 1}))
    upload(api, school.course, "glaze.txt", GLAZE, metadata=json.dumps({"week": 2}))
    hidden = upload(api, school.course, "key.txt", "Bisque is the answer.", visibility="staff")

    def found(**filters):
        return sources(api, school.course, "bisque celadon", filters=filters)

    assert found() == found(uploaded_after="2020-01-01T00:00Z") == ["glaze.txt", "kiln.txt"]
    assert found(doc_ids=["kiln"]) == ["kiln.txt"]
    assert found(metadata={"week": 2}) == ["glaze.txt"]
    assert found(uploaded_before="2020-01-01T00:00Z") == found(doc_ids=[hidden["doc_id"]]) == []
    misspelt = api.post("/api/v1/search", {"course_id": school.course.id, "query": "a", "filters": {"doc": "kiln"}})
    assert misspelt.status_code == 400 and "doc_ids" in misspelt.json()["detail"]


def test_only_instructors_change_documents_and_each_change_is_audited(school):
    api = school.api(school.instructor)
    accepted = upload(api, school.course, "kiln.txt", KILN, doc_id="kiln")
    for member in (school.learner, school.assistant):
        other = school.api(member)
        replies = [
            send(other, school.course, "a.txt", GLAZE),
            other.patch(address(school.course, "kiln"), {"visibility": "staff"}),
            other.delete(address(school.course, "kiln")),
            other.post(f"/api/v1/ingest/jobs/{accepted['ingest_job_id']}/retry"),
        ]
        assert [reply.status_code for reply in replies] == [403] * 4

    api.patch(address(school.course, "kiln"), {"visibility": "staff", "title": "Secret title"})
    assert api.delete(address(school.course, "kiln")).status_code == 204
    entries = AuditEntry.objects.filter(action__startswith="document.").order_by("id")
    assert [entry.action for entry in entries] == ["document.uploaded", "document.changed", "document.deleted"]
    assert entries[1].details == {"course": str(school.course.id), "visibility": "staff", "title": "changed"}
