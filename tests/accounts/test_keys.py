import re
from datetime import timedelta
from types import SimpleNamespace

import httpx
import pytest
import redis
from django.core.exceptions import PermissionDenied
from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone
from rest_framework.test import APIClient

from accounts import idempotency, rates
from accounts.keys import create_key, derive_key, live_key
from accounts.models import ApiKey, IdempotentCall
from tenants import chores
from tests.accounts.steps import at_once
from tests.cast import ROOT_HOST
from tests.documents import add_document
from tests.environment import SCRATCH
from tutor.courses.models import Course

ONCE = {"Idempotency-Key": "order-1"}


def using(secret):
    client = APIClient(headers={"host": ROOT_HOST, "authorization": f"Bearer {secret}"})
    client.default_format = "json"
    return client


@pytest.fixture
def clock(monkeypatch):
    now = SimpleNamespace(seconds=6015)
    monkeypatch.setattr(rates, "time", SimpleNamespace(time=lambda: now.seconds))
    return now


def test_a_key_is_shown_once_stored_hashed_and_revocable(school):
    browser = school.client(school.learner)
    page = browser.post("/keys", {"name": "Notes", "scopes": ["read"], "expires_at": 7})
    secret, key = re.search(r"ct_north_[\w-]+", page.text)[0], ApiKey.objects.get()
    assert secret not in browser.get("/keys").text + str(ApiKey.objects.values())
    assert using(secret).get("/api/v1/me").json()["email"] == school.learner.email
    assert "Last used" in browser.get("/keys").text
    assert school.client(school.instructor).post(f"/keys/{key.id}/revoke").status_code == 404
    browser.post(f"/keys/{key.id}/revoke")
    assert using(secret).get("/api/v1/me").json()["code"] == "invalid_key"


def test_a_key_stops_when_it_expires(school):
    api = school.api(school.owner)
    for unusable in ("2020-01-01T00:00:00Z", "9999-12-31T23:59:59Z"):
        assert api.post("/api/v1/keys", {"name": "x", "expires_at": unusable}).status_code == 400
    ApiKey.objects.update(expires_at=timezone.now())
    assert api.get("/api/v1/me").status_code == 401


def test_each_scope_opens_its_own_calls_only(school):
    calls = {
        "read": lambda api: api.get("/api/v1/courses"),
        "write": lambda api: api.post("/api/v1/courses"),
        "ask": lambda api: api.post("/api/v1/search"),
        "manage": lambda api: api.get("/api/v1/members"),
    }
    for scope in calls:
        api = using(create_key(school.owner, scope, scopes=[scope])[1])
        refused = {name for name, call in calls.items() if call(api).json().get("code") == "insufficient_scope"}
        assert refused == set(calls) - {scope}


def test_a_key_cannot_make_a_wider_or_longer_one(school):
    tomorrow = timezone.now() + timedelta(days=1)
    api = using(create_key(school.owner, "x", scopes=["manage"], expires_at=tomorrow, calls_per_minute=50)[1])
    assert api.post("/api/v1/keys", {"name": "wide", "scopes": ["write"]}).status_code == 403
    made = api.post("/api/v1/keys", {"name": "long", "expires_at": "2999-01-01T00:00:00Z"}).json()
    key = ApiKey.objects.get(id=made["id"])
    assert (key.scopes, key.expires_at, key.calls_per_minute) == (["manage"], tomorrow, 50)


def test_calls_are_limited_per_key_and_per_member(school, settings, clock):
    settings.API_RATE_MEMBER = 3
    narrow, plain = using(create_key(school.learner, "x", calls_per_minute=1)[1]), school.api(school.learner)
    replies = [api.get("/api/v1/me") for api in (narrow, narrow, narrow, plain, plain, plain)]
    assert [(r.status_code, r["RateLimit-Limit"], r["RateLimit-Remaining"]) for r in replies] == [
        (200, "1", "0"), (429, "1", "0"), (429, "1", "0"), (200, "3", "1"), (200, "3", "0"), (429, "3", "0"),
    ]  # fmt: skip
    assert (replies[-1].json()["code"], replies[-1]["Retry-After"], replies[-1]["RateLimit-Reset"]) == (
        "rate_limited",
        "45",
        "45",
    )
    assert school.api(school.owner).get("/api/v1/me")["RateLimit-Remaining"] == "59999"
    clock.seconds += 45
    assert plain.get("/api/v1/me").status_code == 200


def test_the_api_works_while_valkey_is_down(school, monkeypatch):
    stopped = redis.Redis.from_url(f"unix://{SCRATCH}/stopped.sock", retry=None).register_script(rates.COUNT)
    monkeypatch.setattr(rates, "counter", lambda: stopped)
    reply = school.api(school.owner).get("/api/v1/me")
    assert (reply.status_code, "RateLimit-Limit" in reply) == (200, False)


def test_a_repeated_call_gets_the_first_reply_and_creates_nothing(school):
    api = school.api(school.instructor)
    assert api.post("/api/v1/courses", {}, headers=ONCE).status_code == 400
    first, repeat = (api.post("/api/v1/courses", {"title": "Glazes"}, headers=ONCE) for _ in range(2))
    assert (repeat.status_code, repeat.json(), repeat["Idempotent-Replayed"]) == (201, first.json(), "true")
    assert api.post("/api/v1/courses", {"title": "Other"}, headers=ONCE).json()["code"] == "idempotency_key_reused"
    assert api.post("/api/v1/courses", {"title": "Glazes"}, headers=ONCE).json() == first.json()
    assert school.api(school.owner).post("/api/v1/courses", {"title": "Glazes"}, headers=ONCE).json() != first.json()
    assert Course.objects.filter(title="Glazes").count() == 2


def test_duplicates_sent_at_once_create_one(school):
    secret = school.key(school.instructor)
    replies = at_once(*[lambda: using(secret).post("/api/v1/courses", {"title": "Glazes"}, headers=ONCE)] * 6)
    assert {reply.status_code for reply in replies} - {409} == {201}
    assert Course.objects.filter(title="Glazes").count() == 1


def test_a_call_that_was_cut_off_is_not_run_again(school):
    api = school.api(school.instructor)
    call = idempotency.claim(
        school.instructor, "order-1", idempotency.fingerprint_of("/api/v1/courses", {"title": "A"})
    )
    assert api.post("/api/v1/courses", {"title": "A"}, headers=ONCE).json()["code"] == "idempotency_key_in_use"
    IdempotentCall.objects.update(created_at=call.created_at - timedelta(hours=24))
    assert api.post("/api/v1/courses", {"title": "A"}, headers=ONCE).json()["code"] == "idempotency_outcome_unknown"
    chores.run_due(timezone.now() + timedelta(hours=26))
    assert api.post("/api/v1/courses", {"title": "A"}, headers=ONCE).status_code == 201


def test_a_replay_holds_no_secret_and_an_upload_is_matched_by_content(school):
    api, address = school.api(school.owner), f"/api/v1/courses/{school.course.id}/invitations"

    def upload(content):
        return api.post(address, {"file": SimpleUploadedFile("a.csv", content)}, "multipart", headers=ONCE)

    [first], [repeat] = (upload(b"ada@x.example").json()["results"] for _ in range(2))
    assert repeat == first | {"link": None} != first
    assert upload(b"bob@x.example").status_code == 422
    made, again = (api.post("/api/v1/keys", {"name": "x"}, headers={"Idempotency-Key": "2"}).json() for _ in range(2))
    assert again == made | {"key": None}
    stored = str(IdempotentCall.objects.values())
    assert made["key"] not in stored
    assert first["link"] not in stored


def test_a_call_in_flight_while_access_ends_makes_no_key(school):
    authenticated = live_key(school.key(school.learner))
    school.api(school.owner).post(f"/api/v1/members/{school.learner.id}/reset", {"everything": True})
    with pytest.raises(PermissionDenied):
        derive_key(authenticated, "survivor")


@pytest.mark.parametrize("stream", [False, True])
def test_a_repeated_question_is_answered_once(school, server, stream):
    add_document(school, "kiln.txt", "The kiln is fired on Mondays.")
    headers = ONCE | {"authorization": f"Bearer {school.key(school.learner)}"}
    body = {"course_id": str(school.course.id), "query": "When is the kiln fired?", "stream": stream}
    first, repeat = (
        httpx.post(f"{server}/api/v1/query", json=body, headers=headers, trust_env=False, timeout=120) for _ in range(2)
    )
    ids = [re.findall(r'"message_id": ?"([^"]+)"', reply.text)[-1] for reply in (first, repeat)]
    assert (ids[0], repeat.headers["Idempotent-Replayed"]) == (ids[1], "true")
    assert len(school.api(school.learner).get("/api/v1/conversations").json()["results"]) == 1
