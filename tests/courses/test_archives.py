import pytest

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


LATER = "2099-01-01T00:00:00Z"
TWO_FILES = make_zip({"kiln.txt": KILN, "key.txt": GLAZE})


@pytest.mark.parametrize("limit", [{"visibility": "staff"}, {"release_at": LATER}, {"kind": "answer_key"}])
def test_a_limit_sent_with_an_unreadable_archive_still_shuts_its_items(school, limit):
    api = school.api(school.instructor)
    upload(api, school.course, "a.zip", TWO_FILES, doc_id="a")

    assert job_of(api, upload(api, school.course, "a.zip", "PK\3\4 torn", doc_id="a", **limit))["status"] == "failed"
    assert texts(api, school.course, "bisque celadon") == []


def test_an_archive_sent_to_another_group_is_shut_to_both_until_it_is_unpacked(school, monkeypatch):
    api = school.api(school.instructor)
    first, second = two_groups(api, school.course)
    upload(api, school.course, "a.zip", TWO_FILES, doc_id="a", groups=[first])
    worker = Worker(monkeypatch)

    upload(api, school.course, "a.zip", TWO_FILES, doc_id="a", groups=[second])
    assert api.get(address(school.course, "a/key.txt")).json()["visibility"] == "staff"
    worker.drain()
    item = api.get(address(school.course, "a/key.txt")).json()
    assert (item["visibility"], item["groups"]) == ("learners", [second])


def test_an_item_hidden_by_its_own_upload_stays_hidden_when_its_archive_is_opened(school):
    api = school.api(school.instructor)
    upload(api, school.course, "a.zip", TWO_FILES, doc_id="a")
    upload(api, school.course, "key.txt", GLAZE, doc_id="a/key.txt", visibility="staff")

    api.patch(address(school.course, "a"), {"visibility": "learners"})
    assert texts(api, school.course, "bisque celadon") == [KILN]


def test_last_terms_key_stays_hidden_when_the_copied_archive_is_opened(school):
    api = school.api(school.instructor)
    upload(api, school.course, "a.zip", TWO_FILES, doc_id="a")
    api.patch(address(school.course, "a/key.txt"), {"kind": "answer_key", "visibility": "learners"})
    copy = api.post(f"/api/v1/courses/{school.course.id}/copies", {"title": "Spring"}).json()["id"]

    api.patch(f"/api/v1/courses/{copy}/documents/a", {"visibility": "learners"})
    found = api.post("/api/v1/search", {"course_id": copy, "query": "bisque celadon"}).json()["results"]
    assert [hit["text"] for hit in found] == [KILN]


@pytest.mark.parametrize("limit", [{"visibility": "staff"}, {"release_at": LATER}])
def test_renaming_an_archives_folder_does_not_publish_what_was_kept_back(school, limit):
    def version(folder):
        packed = make_zip({f"{folder}/kiln.txt": KILN, f"{folder}/key.txt": GLAZE})
        return job_of(api, upload(api, school.course, "a.zip", packed, doc_id="a", visibility="learners"))

    api = school.api(school.instructor)
    version("v1")
    api.patch(address(school.course, "a/v1/key.txt"), limit)

    for folder in ("v2", "v3"):
        (warning,) = version(folder)["warnings"]
        assert warning.startswith(f"{folder}/key.txt: It is staff-only")
        assert sources(api, school.course, "bisque celadon") == [f"{folder}/kiln.txt"]


def test_sending_an_archives_own_values_again_leaves_an_items_own(school):
    api, archive, key = school.api(school.instructor), address(school.course, "a"), address(school.course, "a/key.txt")
    upload(api, school.course, "a.zip", TWO_FILES, doc_id="a")
    own = {"kind": "answer_key", "visibility": "learners", "release_at": LATER, "metadata": {"week": 9}}
    api.patch(key, own)

    assert api.patch(archive, api.get(archive).json() | {"title": "Autumn"}).status_code == 200
    upload(api, school.course, "a.zip", TWO_FILES, doc_id="a", kind="material", release_at="")
    assert {name: api.get(key).json()[name] for name in own} == own


def test_an_archives_new_kind_and_metadata_reach_its_items(school):
    api = school.api(school.instructor)
    upload(api, school.course, "a.zip", TWO_FILES, doc_id="a")
    api.patch(address(school.course, "a/key.txt"), {"metadata": {"week": 9}})

    upload(api, school.course, "a.zip", TWO_FILES, doc_id="a", kind="assignment", due_at=LATER, metadata='{"week": 1}')
    item = api.get(address(school.course, "a/kiln.txt")).json()
    assert (item["kind"], item["due_at"]) == ("assignment", LATER)
    assert texts(api, school.course, "bisque celadon", filters={"metadata": {"week": 1}}) == [KILN]


def test_an_item_whose_own_group_is_deleted_stays_hidden_when_its_archive_is_opened(school):
    api, groups = school.api(school.instructor), f"/api/v1/courses/{school.course.id}/groups"
    group = api.post(groups, {"name": "Resits"}).json()["id"]
    upload(api, school.course, "a.zip", TWO_FILES, doc_id="a")
    api.patch(address(school.course, "a/key.txt"), {"groups": [group]})
    api.delete(f"{groups}/{group}")

    upload(api, school.course, "a.zip", TWO_FILES, doc_id="a", visibility="learners")
    assert texts(api, school.course, "bisque celadon") == [KILN]


def two_groups(api, course):
    return [api.post(f"/api/v1/courses/{course.id}/groups", {"name": name}).json()["id"] for name in ("A", "B")]


def access_of_key(api, course):
    key = api.get(address(course, "a/key.txt")).json()
    return key["visibility"], key["groups"], key["release_at"]


def test_repeating_an_archives_limits_does_not_loosen_an_items_own(school):
    api, archive = school.api(school.instructor), address(school.course, "a")
    first, second = two_groups(api, school.course)
    limits = {"groups": [first, second], "release_at": "2020-01-01T00:00Z"}
    upload(api, school.course, "a.zip", TWO_FILES, doc_id="a", **limits)
    api.patch(address(school.course, "a/key.txt"), {"groups": [first], "release_at": LATER})

    upload(api, school.course, "a.zip", TWO_FILES, doc_id="a", **limits)
    assert access_of_key(api, school.course) == ("learners", [first], LATER)
    assert api.patch(archive, api.get(archive).json() | {"title": "Autumn"}).status_code == 200
    assert access_of_key(api, school.course) == ("learners", [first], LATER)


@pytest.mark.parametrize("remedy", ["upload", "open"])
def test_items_reach_the_new_group_after_a_damaged_archive_was_sent_to_it(school, remedy):
    api = school.api(school.instructor)
    first, second = two_groups(api, school.course)
    upload(api, school.course, "a.zip", TWO_FILES, doc_id="a", groups=[first])
    upload(api, school.course, "a.zip", "PK\3\4 torn", doc_id="a", groups=[second])

    if remedy == "upload":
        upload(api, school.course, "a.zip", TWO_FILES, doc_id="a", groups=[second])
    else:
        api.patch(address(school.course, "a"), {"visibility": "learners"})
    assert access_of_key(api, school.course) == ("learners", [second], None)


def test_an_item_that_loses_its_only_group_stays_hidden_when_its_archive_keeps_another(school):
    api = school.api(school.instructor)
    first, second = two_groups(api, school.course)
    upload(api, school.course, "a.zip", TWO_FILES, doc_id="a", groups=[first, second])
    api.patch(address(school.course, "a/key.txt"), {"groups": [first]})
    api.delete(f"/api/v1/courses/{school.course.id}/groups/{first}")

    api.patch(address(school.course, "a"), {"visibility": "learners"})
    assert access_of_key(api, school.course) == ("staff", [], None)
