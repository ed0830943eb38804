import json
from datetime import timedelta
from urllib.parse import quote

import pptx
import pytest
from django.utils import timezone
from reportlab.lib.utils import ImageReader

from retrieval import ingest, queue
from retrieval.index import segments
from retrieval.index.models import Embedding, Passage, Posting
from retrieval.models import Document, DocumentVersion, IngestJob
from retrieval.revisions import revision_of
from retrieval.spans import Cited, standing_of
from retrieval.storage import stored_pages
from tests.chat.asking import Asker
from tests.courses.driving import GLAZE, KILN, address, job_of, search, sources, texts, upload
from tests.courses.working import Killed, Worker, stored_files
from tests.documents import add_document, make_pdf
from tests.readers.samples import encoded, pdf, photo
from tutor.courses.access import every_learner
from tutor.courses.courses import create_course
from tutor.courses.models import Enrolment, Group

TEN_SECTIONS = "\n\n".join(f"# Week {n}\n\nIn week {n} we throw {n} bowls and trim them." for n in range(10))


@pytest.fixture
def worker(monkeypatch):
    monkeypatch.setattr(segments, "BATCH", 1)
    return Worker(monkeypatch)


@pytest.fixture
def api(school):
    return school.api(school.instructor)


def leftovers():
    rows = [model.objects.count() for model in (DocumentVersion, Passage, Embedding, Posting)]
    return sum(rows) + len(stored_files()) + stored_pages()


def cited(document, quote):
    start = document.version.text.index(quote)
    return Cited(document.version_id, (start, start + len(quote)), quote)


def test_a_deleted_document_leaves_nothing_and_its_citations_say_so(school, api):
    key = add_document(school, "exam-key.pdf", make_pdf([KILN]))
    citation, revision = cited(key, KILN), revision_of(school.course.collection_id)
    assert leftovers()

    assert api.delete(address(school.course, key.doc_id)).status_code == 204

    assert (search(api, school.course, "bisque"), leftovers()) == ([], 0)
    assert standing_of(every_learner(school.course), [citation])[0].state == "removed"
    assert revision_of(school.course.collection_id) != revision


@pytest.mark.parametrize("moment", ["waiting", "reading", "embedding"])
def test_a_document_deleted_during_indexing_leaves_nothing(school, api, worker, monkeypatch, moment):
    accepted = upload(api, school.course, "exam-key.md", TEN_SECTIONS)

    def deleting_after(function):
        def call(*args, **options):
            result = function(*args, **options)
            assert api.delete(address(school.course, accepted["doc_id"])).status_code == 204
            return result

        return call

    if moment == "waiting":
        api.delete(address(school.course, accepted["doc_id"]))
    elif moment == "reading":
        monkeypatch.setattr(ingest.readers, "read", deleting_after(ingest.readers.read))
    else:
        worker.step(3)
        monkeypatch.setattr(segments, "embedder", deleting_after(segments.embedder))
    worker.drain()

    assert (search(api, school.course, "bowls"), leftovers()) == ([], 0)


def test_the_same_bytes_can_come_back_and_go_to_other_courses(school, other_school, api):
    first = upload(api, school.course, "notes.txt", KILN)
    api.delete(address(school.course, first["doc_id"]))
    places = [
        (api, school.course),
        (api, create_course("Pottery 102", by=school.instructor)),
        (other_school.api(other_school.owner), other_school.course),
    ]
    for client, course in places:
        job = job_of(client, upload(client, course, "notes.txt", KILN))
        assert (job["status"], job["warnings"], texts(client, course, "bisque")) == ("ready", [], [KILN])


def die(*args, **options):
    raise Killed


def test_a_job_whose_worker_died_goes_on_where_it_stopped(school, api, worker, monkeypatch):
    accepted = upload(api, school.course, "weeks.md", TEN_SECTIONS)
    worker.step(4)
    with monkeypatch.context() as patch, pytest.raises(Killed):
        patch.setattr(segments, "embedder", die)
        worker.step()
    assert (job_of(api, accepted)["status"], Embedding.objects.count(), len(worker.messages)) == ("running", 3, 0)
    assert len(search(api, school.course, "bowls", top_k=20)) == 10  # By keyword, before the vectors are done.

    worker.wait_a_minute()
    worker.drain()

    assert job_of(api, accepted)["status"] == "ready"
    assert Passage.objects.count() == Embedding.objects.count() == 10


def test_a_file_that_kills_every_worker_fails_with_a_reason_and_can_be_retried(school, api, worker, monkeypatch):
    accepted = upload(api, school.course, "notes.txt", KILN)
    with monkeypatch.context() as patch:
        patch.setattr(ingest.readers, "read", die)
        for _ in range(ingest.TRIES):
            with pytest.raises(Killed):
                worker.step()
            worker.wait_a_minute()
        worker.drain()
    assert "broke off several times" in job_of(api, accepted)["error"]

    client, retry = (
        school.client(school.instructor),
        f"/courses/{school.course.id}/documents/{accepted['document_id']}/retry",
    )
    assert retry in client.get(f"/courses/{school.course.id}/documents").text
    client.post(retry)
    worker.drain()
    assert (job_of(api, accepted)["error"], texts(api, school.course, "bisque")) == (None, [KILN])


def test_a_flushed_broker_loses_no_upload(school, api, worker):
    accepted = upload(api, school.course, "notes.txt", KILN)
    worker.messages.clear()

    worker.wait_a_minute()
    worker.drain()

    assert job_of(api, accepted)["status"] == "ready"
    worker.wait_a_minute()
    assert not worker.messages


def test_a_job_taken_over_from_a_slow_worker_is_done_once(school, api, worker):
    accepted = upload(api, school.course, "weeks.md", TEN_SECTIONS)
    slow = queue.claim()
    worker.drain()
    assert not Passage.objects.exists()  # A second delivery leaves a leased job alone.

    worker.wait_a_minute()
    worker.drain()
    with pytest.raises(queue.LeaseLost):
        ingest.attempt(slow, deadline=0)

    assert (job_of(api, accepted)["status"], Passage.objects.count()) == ("ready", 10)


def test_cancelled_work_stops_and_blocks_nothing(school, api, worker, monkeypatch):
    first = upload(api, school.course, "a.txt", KILN)
    job_address = f"/api/v1/ingest/jobs/{first['ingest_job_id']}"
    pages_read = []

    def long_read(path, name, progress):
        for page in range(100):
            pages_read.append(page)
            if page == 2:
                assert api.post(f"{job_address}/cancel").json()["status"] == "failed"
            progress(page / 100)

    with monkeypatch.context() as patch:
        patch.setattr(ingest.readers, "read", long_read)
        worker.drain()
    assert pages_read == [0, 1, 2]
    assert "Cancelled" in job_of(api, first)["error"]

    assert api.post(f"{job_address}/retry").status_code == 202
    second = upload(api, school.course, "b.txt", GLAZE)
    worker.drain()
    assert [job_of(api, each)["status"] for each in (first, second)] == ["ready", "ready"]
    assert [api.post(f"{job_address}/{verb}").status_code for verb in ("cancel", "retry")] == [409, 409]


def test_a_bulk_upload_delays_another_organization_by_one_turn(school, other_school, api, worker):
    for number in range(8):
        upload(api, school.course, f"{number}.md", TEN_SECTIONS)
    other = other_school.api(other_school.owner)
    small = upload(other, other_school.course, "note.txt", KILN)

    worker.step(4)  # Each organization reads a file, and takes a second turn.

    assert job_of(other, small)["status"] == "ready"
    assert IngestJob.objects.filter(status="queued").count() == 6
    assert [bool(queue.claim()) for _ in range(3)] == [True, True, False]  # Nor can it hold every worker.


def test_control_characters_are_cleaned_everywhere(school, api):
    upload(api, school.course, "wheel.txt", "Centre\x00the clay\x08firmly on the wheel.")
    typed = {"course_id": school.course.id, "source": "sl\x00ip\x08.txt", "content": "Slip\x00joins\ud800handles."}
    assert (
        api.post("/api/v1/ingest/document", json.dumps(typed, default=str), content_type="application/json").status_code
        == 202
    )
    add_document(school, "gl\x00aze\x08\u202e.txt", GLAZE)

    hits = search(api, school.course, "clay\x00slip\x08celadon")
    assert sorted((hit["source"], hit["text"]) for hit in hits) == [
        ("gl aze .txt", GLAZE),
        ("sl ip .txt", "Slip joins handles."),
        ("wheel.txt", "Centre the clay firmly on the wheel."),
    ]
    assert api.get(address(school.course, quote("a\x00b"))).status_code == 404
    assert school.client(school.learner).get(f"/courses/{school.course.id}/material?q=a%00b").status_code == 200


def test_a_file_with_no_text_is_never_ready(school, api):
    job = job_of(api, upload(api, school.course, "blank.pdf", make_pdf(["", ""])))

    assert job["status"] == "failed" and "text" in job["error"]
    assert school.api(school.learner).get(f"/api/v1/courses/{school.course.id}/documents").json()["results"] == []


def test_scanned_pages_among_typed_ones_are_read_and_named(school, api):
    def page(number):
        def draw(sheet):
            if number in (3, 4):
                scan = photo("Raku pots leave the kiln glowing" if number == 3 else "")
                sheet.drawImage(ImageReader(scan), 6, 500, 600, 85)
            else:
                sheet.write(72, 500, f"In week {number} we throw {number} bowls and trim them.")

        return draw

    job = job_of(api, upload(api, school.course, "reader.pdf", pdf(*map(page, range(1, 11)))))

    assert job["status"] == "ready"
    assert "text recognition, which can make mistakes: 3." in job["warnings"][0]
    assert job["warnings"][1:] == ["These pages gave no text: 4."]
    hit = search(api, school.course, "raku pots glowing")[0]
    assert (hit["text"], hit["page"]) == ("Raku pots leave the kiln glowing", 3)


def test_an_embedder_that_refuses_connections_fails_the_job_in_plain_words(school, api, worker, monkeypatch):
    def refuse(name):
        raise ConnectionRefusedError(111)

    monkeypatch.setattr(segments, "embedder", refuse)
    accepted = upload(api, school.course, "notes.txt", KILN)
    for _ in range(ingest.TRIES):
        assert job_of(api, accepted)["error"] is None
        worker.drain()
        worker.wait_a_minute()

    assert "search model could not index it" in job_of(api, accepted)["error"]
    assert not Passage.objects.exists()


def test_a_new_version_replaces_the_old_at_one_stroke(school, api, worker):
    upload(api, school.course, "a.md", f"# Kiln\n\n{KILN}\n\n# Glaze\n\n{GLAZE}", doc_id="a")
    worker.drain()
    old = Document.objects.get()
    citations = [cited(old, KILN), cited(old, GLAZE)]
    before = texts(api, school.course, "bisque celadon")

    upload(api, school.course, "a.md", f"# Kiln\n\nBisque is now cone 06.\n\n# Glaze\n\n{GLAZE}", doc_id="a")
    seen = []
    while worker.messages:
        worker.step()
        seen.append(texts(api, school.course, "bisque celadon"))

    assert seen[0] == before != seen[-1] and all(state in (before, seen[-1]) for state in seen)
    kiln, glaze = standing_of(every_learner(school.course), citations)
    assert (kiln.state, glaze.state) == ("changed", "current")
    assert glaze.document.version.text[slice(*glaze.span)] == GLAZE
    assert not DocumentVersion.objects.filter(text__contains="1060").exists()
    assert len(stored_files()) == 1


def test_a_replacement_that_opens_a_document_never_opens_the_old_text(school, api, worker):
    upload(api, school.course, "quiz.txt", "Bisque quiz. The answer is B.", doc_id="quiz", visibility="staff")
    worker.drain()

    upload(api, school.course, "quiz.pdf", b"%PDF-broken", doc_id="quiz", visibility="learners")
    worker.drain()
    assert texts(api, school.course, "bisque") == []

    upload(api, school.course, "quiz.txt", "This is the bisque quiz.", doc_id="quiz", visibility="learners")
    assert texts(api, school.course, "bisque") == []
    worker.drain()
    assert texts(api, school.course, "bisque") == ["This is the bisque quiz."]

    upload(api, school.course, "quiz.txt", "Bisque quiz, marked.", doc_id="quiz", visibility="staff")
    assert texts(api, school.course, "bisque") == []


def test_what_a_learner_may_not_read_reaches_them_by_no_route(school, api, monkeypatch):
    monday, tuesday = (Group.objects.create(course=school.course, name=name) for name in ("Monday", "Tuesday"))
    Enrolment.objects.get(member=school.learner).groups.add(monday)
    next_week = timezone.now() + timedelta(days=7)
    hidden = [
        add_document(school, "zebra-key.txt", "The bisque answer is ZEBRA.", kind="answer_key"),
        add_document(school, "zebra-week-9.txt", "Week 9 has bisque ZEBRA.", release_at=next_week),
        add_document(school, "zebra-tuesday.txt", "Tuesday fires bisque ZEBRA.", groups=[tuesday.id]),
    ]
    add_document(school, "monday.txt", KILN, groups=[monday.id])
    key, page, course = school.api(school.learner), school.client(school.learner), school.course.id
    body = {"course_id": course, "query": "bisque answer week 9", "as_member": school.learner.id}

    for reply in (
        key.post("/api/v1/search", body),
        api.post("/api/v1/search", body),
        key.post("/api/v1/query", body | {"query": "What does bisque firing reach?"}),
        key.get(f"/api/v1/courses/{course}/documents"),
        page.get(f"/courses/{course}/material"),
    ):
        assert "monday.txt" in reply.text and "zebra" not in reply.text.lower()
    for document in hidden:
        replies = [key.get(f"/api/v1/documents/{document.id}/{part}") for part in ("text", "file")]
        replies += [page.get(f"/courses/{course}/material/{document.id}{part}") for part in ("", "/download")]
        replies += [key.get(address(school.course, document.doc_id))]
        assert [reply.status_code for reply in replies] == [404] * 5
        assert standing_of(every_learner(school.course), [cited(document, "ZEBRA")])[0].state == "removed"
    assert len(sources(api, school.course, "bisque", as_member=school.assistant.email)) == 4
    assert sources(api, school.course, "bisque") == []

    revision = revision_of(school.course.collection_id)
    monkeypatch.setattr(timezone, "now", lambda: next_week)
    assert sources(api, school.course, "bisque") == ["zebra-week-9.txt"]
    assert revision_of(school.course.collection_id) != revision
    api.patch(address(school.course, hidden[1].doc_id), {"visibility": "staff"})
    assert sources(api, school.course, "bisque") == []


def test_what_a_learner_may_not_read_is_in_no_prompt(school, api, anthropic):
    tuesday = Group.objects.create(course=school.course, name="Tuesday")
    key = add_document(school, "zebra-key.md", "# Zebra\n\nBisque firing reaches ZEBRA.", pinned=True)
    add_document(school, "kiln.txt", KILN)
    for name, access in {"9": {"release_at": timezone.now() + timedelta(7)}, "t": {"groups": [tuesday.id]}}.items():
        add_document(school, f"zebra-{name}.md", "# Zebra\n\nBisque firing needs ZEBRA.", pinned=True, **access)
    ask, question = Asker(school), "What does bisque firing reach?"
    ask(question)
    assert "reaches ZEBRA" in anthropic.calls[-1].prompt

    api.patch(address(school.course, key.doc_id), {"kind": "answer_key"})
    reply = ask(question)

    assert KILN in anthropic.calls[-1].prompt
    assert "zebra" not in (json.dumps(anthropic.calls[-1].body) + json.dumps(reply)).lower()


def test_deleting_a_document_ends_the_repeats_of_answers_from_it(school, api, anthropic):
    key = add_document(school, "exam-key.txt", "Bisque firing reaches ZEBRA degrees.")
    add_document(school, "kiln.txt", KILN)
    ask, question = Asker(school), "What does bisque firing reach?"
    assert [ask(question)["usage"]["cached"] for _ in range(2)] == [False, True]

    api.delete(address(school.course, key.doc_id))

    assert not ask(question)["usage"]["cached"]
    assert "ZEBRA" not in json.dumps(ask.last) + anthropic.calls[-1].prompt


def test_a_hidden_slide_cannot_be_had_by_downloading_the_deck(school, api):
    deck = pptx.Presentation()
    for title in (KILN, "The answer is ZEBRA"):
        deck.slides.add_slide(deck.slide_layouts[5]).shapes.title.text = title
    plain = add_document(school, "plain.pptx", encoded(deck))
    deck.slides[1].element.set("show", "0")
    hiding = add_document(school, "hiding.pptx", encoded(deck))
    page, key = school.client(school.learner), school.api(school.learner)

    for document, status in ((plain, 200), (hiding, 403)):
        reading = f"/courses/{school.course.id}/material/{document.id}"
        assert page.get(f"{reading}/download").status_code == status
        assert key.get(f"/api/v1/documents/{document.id}/file").status_code == status
        assert (f"{reading}/download" in page.get(reading).text) == (status == 200)
    assert api.get(f"/api/v1/documents/{hiding.id}/file").status_code == 200
    assert "not download it" in hiding.job.warnings[-1]
