"""What a newcomer with curl gets wrong is answered with its cause."""

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from retrieval.models import Document
from tests.courses.driving import GLAZE, KILN, address, send, texts, upload


def told(reply):
    return reply.status_code, reply.json()["code"], reply.json()["detail"]


def test_json_sent_as_a_form_is_told_which_header_it_lacks(school):
    api, form = school.api(school.owner), "application/x-www-form-urlencoded"
    assert told(api.post("/api/v1/courses", '{"title": "Raku"}', content_type=form)) == (
        400,
        "invalid",
        "The body looks like JSON. Send it with the header `Content-Type: application/json`.",
    )
    assert api.post("/api/v1/courses", "title={Raku}", content_type=form).json()["title"] == "{Raku}"


def test_a_key_in_the_wrong_header_is_told_the_right_one(school):
    reply = school.client().get("/api/v1/courses", headers={"X-API-Key": school.key(school.owner)})
    assert told(reply) == (401, "not_authenticated", "Send an API key as `Authorization: Bearer KEY`.")


def test_a_trailing_slash_is_not_taken_for_a_missing_object(school):
    assert told(school.api(school.owner).get("/api/v1/courses/")) == (
        404,
        "not_found",
        "There is no call at this path. Paths have no trailing slash, ids are UUIDs in lower case, "
        "and /api/v1/docs lists every call.",
    )


def test_a_stranger_and_a_member_outside_the_course_are_alike_to_as_member(school):
    for email in ("nobody@north.example", school.visitor.email):
        body = {"course_id": school.course.id, "query": "clay", "as_member": email}
        assert told(school.api(school.instructor).post("/api/v1/search", body)) == (
            404,
            "not_found",
            "as_member names nobody in this course. Give a member's id or email.",
        )


def test_a_wrong_choice_is_told_the_right_ones_however_deep_it_lies(school):
    api, course = school.api(school.owner), school.course
    history = [{"role": "system", "content": "Be brief."}]
    replies = [
        send(api, course, "key.txt", KILN, visibility="Staff"),
        api.post("/api/v1/search", {"course_id": course.id, "query": "clay", "history": history}),
        api.get(f"/api/v1/courses/{course.id}/golden-questions/file?type=xlsx"),
    ]
    assert [reply.json()["detail"] for reply in replies] == [
        'visibility: "Staff" is not a valid choice. Use one of: learners, staff.',
        'history.0.role: "system" is not a valid choice. Use one of: user, assistant.',
        'type: "xlsx" is not a valid choice. Use one of: jsonl, csv.',
    ]


def test_a_field_that_is_nearly_named_is_refused_in_any_call(school):
    api, course = school.api(school.owner), f"courses/{school.course.id}"
    note = {"course_id": school.course.id, "source": "key.md", "content": KILN}
    search = {"course_id": school.course.id, "query": "clay"}
    cases = [
        ("keys", {"name": "Reports"}, "scope", "scopes"),
        (f"{course}/join-link", {}, "expiresAt", "expires_at"),
        (f"{course}/copies", {"title": "Spring"}, "shiftDays", "shift_days"),
        ("ingest/document", note, "docId", "doc_id"),
        ("ingest/document", note, "document_id", "doc_id"),
        ("ingest/document", note, "published", "visibility"),
        ("ingest/document", note, "unlock_at", "release_at"),
        ("ingest/document", note, "group_id", "groups"),
        ("search", search, "filter", "filters"),
        ("query", search, "doc_ids", "filters"),
    ]
    for path, body, sent, meant in cases:
        reply = api.post(f"/api/v1/{path}", body | {sent: "1"})
        assert told(reply) == (400, "invalid", f"There is no field {sent!r}. Use `{meant}`.")


def test_other_unknown_fields_are_ignored_and_a_reply_can_be_sent_back(school):
    api, course = school.api(school.owner), f"/api/v1/courses/{school.course.id}"
    upload(api, school.course, "kiln.txt", KILN, source_url="https://lms.example/kiln", author="Ada")

    assert texts(api, school.course, "bisque", session_id="7", query_id="8") == [KILN]
    assert api.patch(course, api.get(course).json() | {"title": "Raku"}).json()["title"] == "Raku"


@pytest.mark.parametrize(
    ("query", "fields", "detail"),
    [
        ("?visibility=staff", {}, "visibility: Send it in the body, not in the address."),
        ("", {"visibility": ""}, "visibility: It is blank. Give it a value, or leave it out."),
        ("", {"visibility": ["staff", "learners"]}, "visibility: It was sent 2 times. Send one in each call."),
        (
            "",
            {"file": [SimpleUploadedFile(name, b"Clay") for name in ("a.txt", "b.txt")]},
            "file: It was sent 2 times. Send one in each call.",
        ),
    ],
)
def test_an_upload_is_refused_if_a_part_of_it_would_be_dropped(school, query, fields, detail):
    body = {"course_id": school.course.id, "file": SimpleUploadedFile("key.txt", b"Clay"), **fields}
    reply = school.api(school.owner).post(f"/api/v1/ingest/document{query}", body, format="multipart")

    assert (*told(reply), Document.objects.count()) == (400, "invalid", detail, 0)


def test_filters_in_a_form_are_not_dropped(school):
    body = {"course_id": school.course.id, "query": "clay", "filters": '{"doc_ids": ["kiln"]}'}
    reply = school.api(school.owner).post("/api/v1/search", body, format="multipart")

    assert told(reply) == (400, "invalid", "filters: A form cannot carry this. Send the body as JSON.")


def test_a_patch_that_would_not_do_what_it_asks_is_refused(school):
    api, kiln = school.api(school.owner), address(school.course, "kiln")
    upload(api, school.course, "kiln.txt", KILN, doc_id="kiln")

    wrapped = api.patch(kiln, {"document": {"title": "Glaze"}})
    assert told(wrapped)[2].startswith("This would change nothing. The fields are title, metadata, visibility")
    rewritten = api.patch(kiln, {"title": "Glaze", "content": GLAZE})
    assert told(rewritten)[2] == "To replace the text, send it to /ingest/document with this `doc_id`."
    assert api.get(kiln).json()["title"] == "kiln"


def test_a_body_that_cannot_be_parsed_is_told_why(school):
    api = school.api(school.owner)
    nested = api.post("/api/v1/courses", "[" * 100_000, content_type="application/json")
    assert told(nested) == (400, "parse_error", "The JSON is nested too deeply.")
    status, code, detail = told(api.post("/api/v1/courses", '{"title": "Raku"}', content_type="text/plain"))
    assert (status, code, "Content-Type: application/json" in detail) == (415, "unsupported_media_type", True)


@pytest.mark.parametrize(
    ("typed", "field"),
    [("9999-12-31T23:59:59", ""), ("9999-12-31T23:59:59Z", "release_at: "), ("0027-03-01T09:00", "release_at: ")],
)
def test_a_time_near_either_end_of_the_calendar_is_refused(school, typed, field):
    api = school.api(school.owner)
    api.patch("/api/v1/organization", {"time_zone": "America/New_York"})

    reply = send(api, school.course, "kiln.txt", KILN, release_at=typed)
    assert told(reply) == (400, "invalid", f"{field}Give a year from 1900 to 2999.")


def test_a_form_that_lacks_the_masking_switch_does_not_turn_it_off(school):
    api = school.api(school.owner)
    masking = f"/api/v1/documents/{upload(api, school.course, 'kiln.txt', KILN)['document_id']}/masking"
    api.put(masking, {"masked": True})

    assert told(api.put(masking, {"mask": "true"}, format="multipart"))[2] == "masked: This field is required."
    assert api.get(masking).json() == {"masked": True}


def test_options_is_told_the_methods_of_the_path(school):
    reply = school.api(school.owner).options("/api/v1/search")
    assert (reply.status_code, reply.json()["code"], reply["Allow"]) == (405, "method_not_allowed", "POST")


def test_a_choice_sent_under_another_name_is_refused_and_other_values_are_ignored(school):
    api = school.api(school.owner)

    reply = send(api, school.course, "key.txt", KILN, type="answer_key")
    assert told(reply) == (400, "invalid", "There is no field 'type'. Use `kind`.")
    assert send(api, school.course, "kiln.txt", KILN, type="text").status_code == 202
