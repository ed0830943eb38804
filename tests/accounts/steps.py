"""What people do, again and again, in tests of accounts."""

import re
import time
from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlsplit

import httpx
from allauth.mfa.totp.internal.auth import format_hotp_value, hotp_value
from django.db import connection

from accounts.models import Member
from tenants.context import enter
from tutor.courses.courses import create_course

PASSWORD = "glaze and kiln and clay"
CHOICE = {"name": "Ada Byron", "password": PASSWORD, "again": PASSWORD}
wire = httpx.Client(trust_env=False)


def path_of(link):
    return urlsplit(link).path


def link_in(text):
    return re.search(r"http://[^\s\"<]+/[0-9a-f]{48}", text)[0]


def signed_in(client):
    """The member whom this browser is signed in as."""
    page = client.get("/account")
    return page.context["user"] if page.status_code == 200 else None


def give_password(school, member):
    with enter(school.organization):
        member.set_password(PASSWORD)
        member.save(update_fields=["password"])


def sign_in(school, email, password=PASSWORD):
    client = school.client()
    client.reply = client.post("/accounts/login/", {"login": email, "password": password})
    return client


def code_for(secret, steps_ahead=0):
    """What an authenticator app shows."""
    return format_hotp_value(hotp_value(secret, int(time.time()) // 30 + steps_ahead))


def follow(school, link, **changes):
    """A new browser that has opened the link and chosen a password."""
    client = school.client()
    client.reply = client.post(path_of(link), CHOICE | changes)
    return client


def invite(school, by, addresses, role="learner", course=None):
    address = f"/api/v1/courses/{(course or school.course).id}/invitations"
    reply = school.api(by).post(address, {"addresses": addresses, "role": role})
    assert reply.status_code == 200, reply.text
    return reply.json()["results"]


def make_join_link(school):
    return school.api(school.instructor).post(f"/api/v1/courses/{school.course.id}/join-link").json()["url"]


def hire(school, name, role):
    return Member.objects.create(email=f"{name}@north.example", name=name.title(), role=role, email_confirmed=True)


def second_course(school):
    """A course, and its instructor, that have nothing to do with the school's first."""
    teacher = hire(school, "tomas", "instructor")
    return create_course("Weaving", by=teacher), teacher


def seats_of(email):
    enrolments = Member.objects.get(email=email).enrolments
    return dict(enrolments.values_list("course__title", "role"))


def at_once(*calls):
    def run(call):
        try:
            return call()
        finally:
            connection.close()

    with ThreadPoolExecutor(len(calls)) as pool:
        return list(pool.map(run, calls))


def register_at(provider, school):
    """The settings that an admin would copy from the provider."""
    registration = {"redirect_uris": [f"{school.url}/accounts/sso/callback"]}
    client = wire.post(f"{provider}/oauth2/clients", json=registration).json()
    return {"name": "North ID", "issuer": provider, "domains": ["north.example"]} | {
        name: client[name] for name in ("client_id", "client_secret")
    }


def callback_for(provider, school, browser, email, subject=None, start="/accounts/sso", **claims):
    """The path to which the provider sends this browser back."""
    subject = subject or email
    wire.put(f"{provider}/users/{subject}", json={"email": email, "email_verified": True, "name": "Ada"} | claims)
    authorize = browser.get(start).url
    assert "code_challenge_method=S256" in authorize
    reply = wire.post(authorize, data={"sub": subject})
    assert reply.is_redirect, reply.text[-900:]
    return reply.headers["location"].removeprefix(school.url)
