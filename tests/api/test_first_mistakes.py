"""What a newcomer with curl gets wrong is answered with its cause."""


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
        "There is no call at this path. Paths have no trailing slash, and /api/v1/docs lists them all.",
    )


def test_a_stranger_and_a_member_outside_the_course_are_alike_to_as_member(school):
    for email in ("nobody@north.example", school.visitor.email):
        body = {"course_id": school.course.id, "query": "clay", "as_member": email}
        assert told(school.api(school.instructor).post("/api/v1/search", body)) == (
            404,
            "not_found",
            "as_member names nobody in this course. Give a member's id or email.",
        )
