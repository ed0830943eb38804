"""`python -m benchmarks.interfaces` holds every interface to this. Here are those that work on many rows at once."""

from datetime import timedelta

from django.db import connection, transaction
from django.test.utils import CaptureQueriesContext

from accounts.links import make_links
from accounts.models import Link
from retrieval.models import Document, IngestJob
from tests.chat.asking import Asker
from tests.documents import add_document, make_zip
from tests.scenarios.belongings import belongings_of
from tutor.chat.models import Conversation, Message


def test_copying_deleting_sharing_and_exporting_make_no_more_queries_for_more_rows(school):
    values, ask, browser = belongings_of(school), Asker(school), school.client(school.owner)
    owner, course = school.api(school.owner), f"/api/v1/courses/{school.course.id}"

    def grow(files, messages):
        shelves = {f"{n}.md": f"Shelf {n} holds batch {n}." for n in range(files)}
        add_document(school, "all.zip", make_zip(shelves), doc_id="all", groups=[])
        for number in range(files):
            ask(f"What does shelf {number} hold?", conversation_id=values["conversation_id"])
        revised = make_zip({name: f"New. {text}" for name, text in shelves.items()})
        archive = add_document(school, "all.zip", revised, doc_id="all")
        chats = Conversation.objects.bulk_create(
            Conversation(course=school.course, member=school.learner) for _ in range(messages)
        )
        Message.objects.bulk_create(Message(conversation=chat, course=school.course) for chat in chats)
        return archive

    def cancel(archive):
        IngestJob.objects.update(status="running")
        return owner.post(f"/api/v1/ingest/jobs/{archive.job_id}/cancel")

    def tick_all(action, ids):
        reply = browser.post(f"/courses/{school.course.id}/documents/several", {"action": action, "documents": ids})
        assert not Document.objects.filter(id__in=ids, staff_only=False).exists()
        return reply

    def counts(archive):
        ids = list(school.course.collection.documents.values_list("id", flat=True))
        calls = [
            lambda: owner.post(f"{course}/copies", {"title": "Copy"}),
            lambda: owner.patch(f"{course}/documents/all", {"visibility": "staff"}),
            lambda: tick_all("staff", ids),
            lambda: tick_all("delete", ids),
            lambda: cancel(archive),
            lambda: owner.delete(f"{course}/documents/all"),
            lambda: owner.delete(course),
            lambda: owner.get("/api/v1/organization/export"),
            lambda: owner.post(f"/api/v1/members/{school.learner.id}/erasure"),
            lambda: ask.api.get("/api/v1/me/export"),
            lambda: ask.api.get(f"/api/v1/conversations/{values['conversation_id']}/messages"),
        ]
        for call in calls:
            with transaction.atomic(), CaptureQueriesContext(connection) as queries:
                reply = call()
                assert reply.status_code < 400 and reply.getvalue() is not None
                connection.check_constraints()
                transaction.set_rollback(True)
            yield sum(not query["sql"].startswith("SET") for query in queries)

    owner.get("/api/v1/me")  # A key's first use is written down.
    assert list(counts(grow(1, 1))) == list(counts(grow(3, 600)))


def test_rows_that_nothing_hangs_on_are_deleted_without_being_read(school):
    make_links([school.learner, school.owner], Link.Purpose.SIGN_IN, timedelta(days=1))
    with CaptureQueriesContext(connection) as queries:
        assert Link.objects.all().delete()[0] == 2
    assert [query for query in queries if query["sql"].startswith("SELECT")] == []
