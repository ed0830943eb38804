import time
from dataclasses import replace
from datetime import timedelta

import jwt
import pytest
from django.utils import timezone

from accounts.models import Member
from tenants.chores import run_due
from tests.fakes.lms import CLAIM, CLIENT_ID, LEARNER
from tests.integrations.launching import STUDENT, connect, launch, post, register, signed_form, signed_in_by
from tutor.integrations.lti import handshake
from tutor.integrations.models import Launch, Platform

SYSTEM_ADMIN = "http://purl.imsglobal.org/vocab/lis/v2/system/person#Administrator"


@pytest.fixture(autouse=True)
def platform(school, lms):
    return connect(school, lms)


def assert_refused(reply, cause, status=403):
    assert (reply.status_code, cause in reply.text, signed_in_by(reply)) == (status, True, None), reply.text[-400:]


def test_a_launch_with_a_wrong_claim_is_refused_by_name(school, lms):
    faults = [
        ({"iss": "another-lms"}, "another issuer or client ID"),
        ({"aud": "another-tool"}, "another issuer or client ID"),
        ({"aud": [CLIENT_ID, "another-tool"], "azp": "another-tool"}, "another issuer or client ID"),
        ({f"{CLAIM}deployment_id": "8:south"}, "“8:south” is not approved"),
        ({f"{CLAIM}message_type": "LtiDeepLinkingRequest"}, "deep linking"),
        ({f"{CLAIM}version": "1.1"}, "plain LTI 1.3 link"),
        ({f"{CLAIM}context": None}, "inside a course"),
        ({f"{CLAIM}context": {"id": "a\0b"}}, "inside a course"),
        ({f"{CLAIM}roles": []}, "no role in this course"),
        ({f"{CLAIM}roles": [SYSTEM_ADMIN]}, "no role in this course"),
        ({f"{CLAIM}roles": {LEARNER: 1}}, "no role in this course"),
        ({"sub": ""}, "did not say who you are"),
    ]
    for claims, cause in faults:
        assert_refused(launch(school, lms, replace(STUDENT, claims=claims)), cause)
    assert not Member.objects.filter(email=STUDENT.email).exists()


def test_a_launch_works_once(school, lms):
    client = school.client()
    form = signed_form(client, school, lms, STUDENT)
    ticket = client.post("/lti/launch", form).url
    cookies = {name: cookie.value for name, cookie in client.cookies.items()}
    assert signed_in_by(client.get(ticket)).name == "Sara Kim"

    twin = school.client()
    twin.cookies.load(cookies)
    assert_refused(post(twin, form), "already been used")
    assert_refused(twin.get(ticket), "already been used")
    fresh = signed_form(twin, school, lms, STUDENT)
    assert_refused(post(twin, fresh | {"id_token": form["id_token"]}), "does not answer the request")


def test_a_launch_signs_in_only_the_browser_that_began_it(school, lms):
    form = signed_form(school.client(), school, lms, STUDENT)
    assert_refused(post(school.client(), form), "began in another browser")


def test_each_step_expires(school, lms, monkeypatch):
    assert_refused(launch(school, lms, replace(STUDENT, seconds=-120)), "has expired")

    client = school.client()
    ticket = client.post("/lti/launch", signed_form(client, school, lms, STUDENT)).url
    Launch.objects.update(expires_at=timezone.now())
    assert_refused(client.get(ticket), "has expired")
    run_due(timezone.now() + timedelta(days=1, minutes=1))
    assert not Launch.objects.exists()

    form = signed_form(client, school, lms, STUDENT)
    monkeypatch.setattr(handshake, "LIFETIME", timedelta(seconds=-1))
    assert_refused(post(client, form), "has expired")


def test_a_wrongly_signed_launch_is_refused(school, lms):
    client = school.client()
    form = signed_form(client, school, lms, STUDENT)
    claims = jwt.decode(form["id_token"], options={"verify_signature": False}) | {"exp": time.time() + 60}
    header = {"kid": jwt.get_unverified_header(form["id_token"])["kid"]}
    tokens = [jwt.encode(claims, None, "none", header), jwt.encode(claims, "x" * 32, "HS256", header), "", "a.b.ü"]
    for token in tokens:
        assert_refused(post(client, form | {"id_token": token}), "not signed by the LMS")

    lms.signing_key = "second"
    assert_refused(launch(school, lms, STUDENT), "not signed by the LMS")


def test_keys_are_kept_and_follow_a_rotation(school, lms):
    assert signed_in_by(launch(school, lms, STUDENT))
    assert lms.key_fetches == 1

    lms.published_key = lms.signing_key = "second"
    Platform.objects.update(key_set_fetched_at=timezone.now() - timedelta(minutes=1))
    assert signed_in_by(launch(school, lms, STUDENT))
    assert lms.key_fetches == 2

    lms.is_down = True
    Platform.objects.update(key_set_fetched_at=timezone.now() - timedelta(days=1))
    assert_refused(launch(school, lms, STUDENT), "keys could not be read", 502)


def test_two_schools_on_one_hosted_lms_stay_apart(school, other_school, lms):
    assert_refused(other_school.client().get(lms.login_address(other_school, STUDENT)), "is not registered here")
    assert register(other_school, lms, deployment_ids=["8:south"]).status_code == 201

    assert_refused(launch(other_school, lms, STUDENT), "“7:north” is not approved")
    form = signed_form(school.client(), school, lms, STUDENT)
    assert_refused(post(other_school.client(), form), "not started at this organization")


def test_requests_that_are_no_launch_are_explained_even_in_a_frame(school):
    client = school.client()
    replies = {
        "for your LMS to call": client.get("/lti/login?iss=%00&login_hint=1"),
        "not started at this organization": client.get("/lti/launch"),
        "The LMS refused: &lt;b&gt;login_required": client.post("/lti/launch", {"error": "<b>login_required"}),
    }
    for cause, reply in replies.items():
        assert_refused(reply, cause)
        assert "frame-ancestors *" in reply["Content-Security-Policy"]
    assert "frame-ancestors 'none'" in client.get("/lti/enter")["Content-Security-Policy"]
