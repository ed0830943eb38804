import os
import time

import pytest
from django.db import transaction

from retrieval import files, jobs
from retrieval.models import Document
from retrieval.storage import stored_pages
from tests.courses.driving import GLAZE, KILN, address, job_of, send, texts, upload
from tests.courses.working import Worker, stored_files
from tests.documents import add_document, make_pdf
from tutor.courses.access import instructor_seat_in
from tutor.courses.documents import write_note
from tutor.courses.models import Course


def test_the_sweep_deletes_only_old_files_that_nothing_uses(school):
    kept = add_document(school, "kiln.txt", KILN)
    with pytest.raises(ZeroDivisionError), transaction.atomic():
        write_note(instructor_seat_in(school.owner, school.course.id), "Glaze", GLAZE)
        raise ZeroDivisionError

    files.sweep()
    assert len(stored_files()) == 2
    for path in stored_files():
        os.utime(path, (0, time.time() - 2 * files.SETTLED.total_seconds()))
    files.sweep()
    assert [path.name for path in stored_files()] == [str(kept.version_id)]


def test_a_plans_page_limit_holds_for_uploads_replacements_and_copies(school, settings):
    settings.TUTOR_STORED_PAGES = 3
    api = school.api(school.instructor)
    upload(api, school.course, "a.pdf", make_pdf([KILN, GLAZE]), doc_id="a")

    assert "does not fit" in job_of(api, upload(api, school.course, "b.pdf", make_pdf([GLAZE, KILN])))["error"]
    assert api.post(f"/api/v1/courses/{school.course.id}/copies", {"title": "Copy"}).status_code == 429
    assert job_of(api, upload(api, school.course, "a.pdf", make_pdf([KILN] * 3), doc_id="a"))["status"] == "ready"
    assert send(api, school.course, "c.txt", GLAZE).json()["code"] == "quota_exceeded"
    assert (stored_pages(), Course.objects.count()) == (3, 1)

    api.delete(address(school.course, "a"))
    upload(api, school.course, "c.txt", GLAZE)
    assert texts(api, school.course, "celadon") == [GLAZE]


def test_a_document_that_a_colleague_has_just_deleted_is_not_found(school, monkeypatch):
    Worker(monkeypatch)
    api, cancel = school.api(school.instructor), jobs.cancel
    accepted = upload(api, school.course, "kiln.txt", KILN)
    monkeypatch.setattr(jobs, "cancel", lambda document: (Document.objects.all().delete(), cancel(document)))

    assert api.post(f"/api/v1/ingest/jobs/{accepted['ingest_job_id']}/cancel").status_code == 404
