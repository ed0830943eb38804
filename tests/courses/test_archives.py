from retrieval.models import Document
from tests.courses.driving import GLAZE, KILN, address, job_of, sources, texts, upload
from tests.courses.working import Worker
from tests.documents import make_zip

MANIFEST = """<manifest xmlns="http://www.imsglobal.org/xsd/imsccv1p1/imscp_v1p1"><resources>
<resource identifier="a" type="webcontent"
 href="wiki_content/kiln.html"><file href="wiki_content/kiln.html"/></resource>
<resource identifier="b" type="webcontent"
 href="wiki_content/exam.html"><file href="wiki_content/exam.html"/></resource>
</resources></manifest>"""


def canvas_export(exam_state):
    def page(title, state, text):
        head = f'<title>{title}</title><meta name="workflow_state" content="{state}"/>'
        return f"<html><head>{head}</head><body><p>{text}</p></body></html>"

    pages = {"kiln": page("Kiln", "active", KILN), "exam": page("Exam", exam_state, GLAZE)}
    return make_zip({"imsmanifest.xml": MANIFEST} | {f"wiki_content/{name}.html": html for name, html in pages.items()})


def test_an_archives_job_is_ready_when_all_its_items_have_ended(school, monkeypatch):
    api, worker = school.api(school.instructor), Worker(monkeypatch)
    packed = make_zip({"Week 1/kiln.txt": KILN, "glaze.md": GLAZE, "torn.pdf": "%PDF-1.4"})
    accepted = upload(api, school.course, "course.zip", packed, kind="assignment")

    worker.step(3)
    job = job_of(api, accepted)
    assert job["status"] == "running" and 0 < job["progress"] < 1
    worker.drain()

    job = job_of(api, accepted)
    assert job["status"] == "ready" and [warning[:9] for warning in job["warnings"]] == ["torn.pdf:"]
    assert sources(api, school.course, "bisque celadon") == ["Week 1/kiln.txt", "glaze.md"]
    assert api.get(address(school.course, f"{accepted['doc_id']}/Week 1/kiln.txt")).json()["kind"] == "assignment"
    assert api.get(f"/api/v1/documents/{accepted['document_id']}/file").status_code == 404

    api.delete(address(school.course, accepted["doc_id"]))
    assert not Document.objects.exists()


def test_an_archive_with_nothing_readable_fails(school):
    api = school.api(school.instructor)
    job = job_of(api, upload(api, school.course, "course.zip", make_zip({"torn.pdf": "%PDF-1.4"})))

    assert job["status"] == "failed" and "damaged" in job["warnings"][0]


def test_a_new_version_of_an_archive_changes_only_what_differs(school):
    api = school.api(school.instructor)
    upload(
        api, school.course, "a.zip", make_zip({"same.txt": KILN, "edited.txt": "Old", "gone.txt": "Raku"}), doc_id="a"
    )
    api.patch(address(school.course, "a/same.txt"), {"visibility": "staff"})
    version = Document.objects.get(doc_id="a/same.txt").version_id

    upload(api, school.course, "a.zip", make_zip({"same.txt": KILN, "edited.txt": GLAZE}), doc_id="a")

    assert Document.objects.get(doc_id="a/same.txt").version_id == version
    assert texts(api, school.course, "bisque celadon raku old") == [GLAZE]


def test_what_an_export_hides_stays_with_staff_when_the_archive_is_opened(school):
    api = school.api(school.instructor)

    def learners_see_exam():
        found = " ".join(texts(api, school.course, "bisque celadon"))
        assert KILN in found
        return GLAZE in found

    upload(api, school.course, "a.imscc", canvas_export("unpublished"), doc_id="a", visibility="staff")
    assert texts(api, school.course, "bisque celadon") == []
    api.patch(address(school.course, "a"), {"visibility": "learners"})
    assert not learners_see_exam()
    upload(api, school.course, "a.imscc", canvas_export("unpublished"), doc_id="a", visibility="learners")
    assert not learners_see_exam()
    upload(api, school.course, "a.imscc", canvas_export("active"), doc_id="a", visibility="learners")
    assert learners_see_exam()
    upload(api, school.course, "a.imscc", canvas_export("unpublished"), doc_id="a")
    assert not learners_see_exam()


def test_cancelling_an_archive_stops_its_items_and_a_retry_resumes_them(school, monkeypatch):
    api, worker = school.api(school.instructor), Worker(monkeypatch)
    accepted = upload(api, school.course, "a.zip", make_zip({"kiln.txt": KILN, "glaze.txt": GLAZE}))
    worker.step(2)

    api.post(f"/api/v1/ingest/jobs/{accepted['ingest_job_id']}/cancel")
    worker.drain()
    assert (job_of(api, accepted)["status"], texts(api, school.course, "bisque celadon")) == ("failed", [])

    api.post(f"/api/v1/ingest/jobs/{accepted['ingest_job_id']}/retry")
    worker.drain()
    assert (job_of(api, accepted)["status"], texts(api, school.course, "bisque celadon")) == ("ready", [KILN, GLAZE])


def test_an_item_that_staff_hid_stays_hidden_when_its_archive_is_opened(school):
    api, packed = school.api(school.instructor), make_zip({"kiln.txt": KILN, "key.txt": GLAZE})
    upload(api, school.course, "a.zip", packed, doc_id="a", visibility="staff")
    api.patch(address(school.course, "a/key.txt"), {"kind": "answer_key"})

    api.patch(address(school.course, "a"), {"visibility": "learners"})
    assert texts(api, school.course, "bisque celadon") == [KILN]
    upload(api, school.course, "a.zip", packed, doc_id="a", visibility="learners")
    assert texts(api, school.course, "bisque celadon") == [KILN]
    api.patch(address(school.course, "a/key.txt"), {"visibility": "learners"})
    assert texts(api, school.course, "bisque celadon") == [KILN, GLAZE]
