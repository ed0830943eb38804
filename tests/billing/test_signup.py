import re
import time
from unittest import mock
from urllib.parse import urlsplit

import pytest
from django.test import Client

from billing.terms import current_terms
from tenants.context import enter
from tenants.models import Organization
from tests.cast import ROOT_HOST
from tests.database import execute
from tutor.organizations.signup import trials

FORM = {"name": "East School", "slug": "East", "email": "ada@east.example"}


@pytest.fixture
def root(database):
    return Client(headers={"host": ROOT_HOST})


@pytest.fixture
def apply(root, stripe, settings, mailoutbox):
    """Fills in the form, and returns the path of the link in the mail."""
    settings.EMAIL_ENABLED = True

    def send_form(**changes):
        assert "Check your email" in root.post("/signup", FORM | changes).text
        return urlsplit(re.search(r"http\S+", mailoutbox[-1].body)[0]).path

    return send_form


def footprint():
    return Organization.objects.count(), execute("SELECT count(*) FROM pg_namespace WHERE nspname LIKE 'org_%'")[0][0]


def standing_of(slug):
    with enter(Organization.objects.get(slug=slug)):
        return current_terms().standing


def test_nothing_is_made_until_the_link_is_confirmed_and_then_only_once(root, apply):
    link, rival, second = apply(), apply(email="bob@west.example"), apply(slug="west", email="Ada+2@east.example")
    assert "East School" in root.get(link).text
    assert footprint() == (2, 2)

    assert root.post(link).url.startswith(f"http://east.{ROOT_HOST}/")

    assert (footprint(), standing_of("east")) == ((3, 3), "trial")
    assert root.post(link).status_code == 410
    too_late = root.post(rival)
    assert (too_late.status_code, "is taken" in too_late.text, footprint()) == (409, True, (3, 3))
    assert "has had its free trial" in root.get(second).text
    root.post(second)
    assert standing_of("west") == "lapsed"


def test_a_failure_after_the_schema_is_made_leaves_nothing(root, apply, monkeypatch):
    link = apply()
    monkeypatch.setattr(trials, "sign_in_link", lambda member: 1 / 0)

    with pytest.raises(ZeroDivisionError):
        root.post(link)

    assert footprint() == (2, 2)


def test_an_old_or_altered_link_is_refused(root, apply):
    link = apply()

    assert root.post(link.replace("/signup/", "/signup/x")).status_code == 410
    with mock.patch("time.time", return_value=time.time() + 25 * 3600):
        assert root.post(link).status_code == 410


def test_bad_names_are_refused_with_the_reason_and_no_mail(root, apply, mailoutbox):
    reasons = {
        "admin": "reserved",
        "adm1n": "reserved",
        "north": "is taken",
        "n0rth": "looks too much",
        "nоrth": "a to z",
    }

    for slug, reason in reasons.items():
        page = root.post("/signup", FORM | {"slug": slug}).text
        assert reason in page
        assert FORM["name"] in page
    assert mailoutbox == []


def test_one_address_cannot_be_flooded(root, apply, mailoutbox):
    statuses = [root.post("/signup", FORM | {"email": f"ada+{n}@east.example"}).status_code for n in range(4)]

    assert (statuses, len(mailoutbox)) == ([200, 200, 200, 429], 3)


def test_with_billing_the_root_host_sells_but_without_mail_nobody_can_sign_up(root, stripe):
    assert "/pricing" in root.get("/").text
    assert "$2,490 a year" in root.get("/pricing").text
    assert "Sign-up is closed" in root.post("/signup", FORM).text


def test_without_billing_the_root_host_only_points_the_way(root, school, settings):
    settings.EMAIL_ENABLED = True
    owner = school.client(school.owner)

    assert "Find your organization" in root.get("/").text
    assert root.get("/find", {"subdomain": " North "}).url == school.url
    assert "No organization has" in root.get("/find", {"subdomain": "nowhere"}).text
    absent = [root.get("/pricing"), root.get("/signup"), root.post("/billing/webhook"), owner.get("/billing")]
    absent += [owner.post("/billing/portal"), school.api(school.owner).get("/api/v1/billing/offers")]
    assert {response.status_code for response in absent} == {404}
    assert 'href="/billing"' not in owner.get("/usage").text
