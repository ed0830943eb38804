"""The south has a twin of the north's owner, with the same id, address and password hash, and so does the root host."""

import logging

import pytest
from django.test import Client

from accounts.links import sign_in_link
from accounts.models import Member
from tenants.context import enter
from tests.accounts.steps import (
    CHOICE,
    follow,
    give_password,
    invite,
    link_in,
    make_join_link,
    path_of,
    sign_in,
    signed_in,
)
from tests.cast import ROOT_HOST
from tutor.site.logs import JsonFormatter


@pytest.fixture
def twins(school, other_school):
    give_password(school, school.owner)
    same = {"id": school.owner.id, "email": school.owner.email, "password": school.owner.password}
    for organization, role in ((other_school.organization, "owner"), (None, "operator")):
        with enter(organization):
            Member.objects.create(role=role, **same)


def test_a_cookie_is_worthless_on_another_host(school, other_school, twins):
    browser = sign_in(school, school.owner.email)
    assert signed_in(browser) == school.owner
    assert not browser.cookies["sessionid"]["domain"]
    south, root = other_school.client(), Client(headers={"host": ROOT_HOST})
    for elsewhere in (south, root):
        elsewhere.cookies["sessionid"] = browser.cookies["sessionid"].value
    assert not signed_in(south)
    assert "login" in root.get("/admin/").url


def test_a_link_is_worthless_on_another_host(school, other_school, twins, mailbox):
    school.client().post("/accounts/forgot", {"email": school.owner.email})
    invite(school, school.owner, "ada@x.example")
    links = [sign_in_link(school.owner), make_join_link(school), *(link_in(message.body) for message in mailbox)]
    assert len(links) == 4
    for link in links:
        assert follow(other_school, link).reply.status_code == 410
        assert Client(headers={"host": ROOT_HOST}).post(path_of(link), CHOICE).status_code == 404
        assert school.client().get(path_of(link)).status_code == 200


def test_a_key_is_worthless_on_another_host_or_under_another_prefix(school, other_school, twins):
    key = school.key(school.owner)

    def get(host, path, secret=key):
        return Client(headers={"host": host, "authorization": f"Bearer {secret}"}).get(path)

    assert get(school.host, "/api/v1/me").status_code == 200
    assert get(other_school.host, "/api/v1/me").status_code == 401
    assert get(ROOT_HOST, "/api/v1/me", key.replace("_north_", "_south_")).status_code == 401
    assert "login" in get(ROOT_HOST, "/admin/").url
    assert "login" in get(school.host, "/members").url


def test_no_link_reaches_the_log(school, caplog):
    caplog.handler.setFormatter(JsonFormatter())
    with caplog.at_level(logging.DEBUG, "tutor"), caplog.at_level(logging.DEBUG, "django.request"):
        reset = school.api(school.owner).post(f"/api/v1/members/{school.learner.id}/reset").json()["link"]
        links = [
            reset,
            sign_in_link(school.owner),
            make_join_link(school),
            invite(school, school.owner, "a@x.example")[0]["link"],
        ]
        for link in links * 2:
            Client(enforce_csrf_checks=True, headers={"host": school.host}).post(path_of(link))
            follow(school, link)
    assert "invitation/<token>" in caplog.text
    assert not any(link[-48:] in caplog.text for link in links)
