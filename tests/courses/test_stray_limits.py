"""A limit on a document's readers is never taken for the caller's own data, nor their data for a limit."""

import json

import pytest

from retrieval.models import Document
from tests.courses.driving import KILN, address, send, texts, upload

LIMITS = [
    ({"visibility": "staff"}, "visibility"),
    ({"week": 3, "Visibility": "Staff only"}, "visibility"),
    ({"audience": ["instructors"]}, "visibility"),
    ({"staffOnly": True}, "visibility"),
    ({"published": False}, "visibility"),
    ({"lms": {"hidden": "true"}}, "visibility"),
    ({"kind": "Answer key"}, "kind"),
    ({"type": "answer_key"}, "kind"),
    ({"answer_key": True}, "kind"),
    ({"release_at": "next Monday"}, "release_at"),
    ({"unlock_at": "2999-01-01"}, "release_at"),
    ({"unlock_at": 9_000_000_000}, "release_at"),
    ({"publish_at": "9000000000000"}, "release_at"),
    ({"audience": "TAs"}, "visibility"),
    ({"rules": [{"week": 3}, {"hidden": True}]}, "visibility"),
    ({"groups": ["lab 1"]}, "groups"),
    ({"group_ids": ["7b0c2f0e-55a1-4a53-9d0b-0d6a8f1c2e34"]}, "groups"),
]


@pytest.fixture
def api(school):
    school.course.groups.create(name="Lab 1")
    return school.api(school.instructor)


def ingest(api, school, **fields):
    note = {"course_id": school.course.id, "source": "kiln.md", "content": KILN, "doc_id": "kiln"}
    return api.post("/api/v1/ingest/document", note | fields)


def test_a_limit_inside_metadata_is_refused_by_every_call_that_takes_metadata(school, api):
    upload(api, school.course, "old.txt", "Clay", doc_id="old")
    for metadata, field in LIMITS:
        replies = [
            ingest(api, school, metadata=metadata),
            send(api, school.course, "kiln.txt", KILN, metadata=json.dumps(metadata)),
            api.patch(address(school.course, "old"), {"metadata": metadata}),
        ]
        for reply in replies:
            assert reply.status_code == 400, metadata
            [error] = reply.json()["errors"]
            assert (error["field"], f"Send `{field}` as a field" in error["detail"]) == ("metadata", True)
    assert list(Document.objects.values_list("doc_id", "metadata")) == [("old", {})]


def test_a_callers_own_keys_are_stored_and_can_be_filtered_by(school, api):
    own = {"kind": "lecture", "audience": ["staff", "students"], "published": 2019, "draft": False, "author": "staff"}
    own |= {"groups": ["alkanes"], "publish_at": "2019-05-01", "available_from": "the library", "release_at": None}
    own |= {"unlock_at": 1_500_000_000, "parts": [{"draft": False}]}
    assert ingest(api, school, metadata=own).status_code == 202

    stored = api.get(address(school.course, "kiln")).json()
    assert (stored["metadata"], stored["visibility"], stored["kind"]) == (own, "learners", "material")
    assert texts(api, school.course, "bisque", filters={"metadata": {"kind": "lecture"}}) == [KILN]


@pytest.mark.parametrize(
    ("fields", "visibility"),
    [({"visibility": "staff"}, "staff"), ({"kind": "answer_key"}, "staff"), ({"visibility": "learners"}, "learners")],
)
def test_the_real_field_decides_and_lets_the_key_stay(school, api, fields, visibility):
    metadata = {"audience": "teachers", "kind": "answer_key"}
    assert ingest(api, school, metadata=metadata, **fields).status_code == 202

    stored = api.get(address(school.course, "kiln")).json()
    assert (stored["metadata"], stored["visibility"]) == (metadata, visibility)
    assert api.patch(address(school.course, "kiln"), stored).status_code == 200


def test_a_limit_inside_an_unknown_field_is_refused(school, api):
    replies = [
        ingest(api, school, options={"visibility": "staff"}),
        send(api, school.course, "kiln.txt", KILN, **{"metadata.hidden": "true"}),
    ]
    assert [reply.json()["detail"] for reply in replies] == [
        "There is no field 'options.visibility'. Use `visibility`.",
        "There is no field 'metadata.hidden'. Use `visibility`.",
    ]
    assert ingest(api, school, options={"kind": "lecture"}).status_code == 202
