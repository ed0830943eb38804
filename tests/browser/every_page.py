"""One reply for every page of the service: those that a URL pattern leads to, and those that a form leads to."""

import re
from pathlib import Path

from allauth.mfa.recovery_codes.internal.auth import RecoveryCodes
from allauth.mfa.totp.internal.auth import TOTP, generate_totp_secret
from django.conf import settings
from django.core import mail
from django.test import Client
from django.urls import reverse

from accounts.credentials import reset_sign_in
from accounts.models import Member, Role
from billing.models import Account, Review
from tenants.context import enter
from tests.accounts.steps import give_password, hire, invite, link_in, make_join_link, path_of, sign_in
from tests.cast import ROOT_HOST
from tests.fakes.lms import LEARNER, Person
from tests.integrations.launching import connect, launch
from tests.scenarios.test_outsiders import routes
from tutor.operators.site import site

TEMPLATES = Path(__file__).parents[2] / "templates"
EXTENDS = re.compile(r'{% extends "(.+?)"')


def page_templates():
    """Those that extend another, and that none extends."""
    parents = {str(file.relative_to(TEMPLATES)): EXTENDS.search(file.read_text()) for file in TEMPLATES.rglob("*.html")}
    return {name for name, parent in parents.items() if parent} - {parent[1] for parent in parents.values() if parent}


def is_page(reply):
    return not reply.streaming and reply.content.lstrip().lower().startswith(b"<!doctype html")


def reached_by_address(patterns, values, clients):
    """Each page as the first of these people who may see it. A refusal is a page too, but the same few."""
    for route in patterns:
        if not route.is_api or route.pattern == "/api/v1/docs":
            replies = (client.get(route.path(values)) for client in clients)
            reply = next((reply for reply in replies if reply.status_code in (200, 405)), None)
            if reply and reply.status_code == 200 and is_page(reply):
                yield reply


def school_pages(school, values, lms):
    guarded = hire(school, "greta", "learner")
    for member in (school.owner, guarded):
        give_password(school, member)
    TOTP.activate(guarded, generate_totp_secret())
    codes = RecoveryCodes.activate(guarded).get_unused_codes()
    two_step = sign_in(school, guarded.email)
    yield two_step.get(two_step.reply.url)
    two_step.post(two_step.reply.url, {"code": codes[0]})
    two_step.post("/account/confirm/code", {"code": codes[1]})

    nobody, owner, learner = school.client(), school.client(school.owner), school.client(school.learner)
    yield from reached_by_address(routes(), values, [nobody, owner, learner, two_step])

    course = f"/courses/{school.course.id}"
    yield learner.get(course)
    yield learner.get(f"{course}/chats")
    yield learner.get("/no-such-page")
    round_ = f"{course}/practice/{values['round_id']}"
    yield learner.post(f"{round_}/1", {"action": "reveal"}, follow=True)
    learner.post(f"{round_}/1", {"action": "rate", "rating": "good"})
    yield learner.get(round_)
    yield owner.post("/keys", {"name": "Gradebook", "scopes": "read"})
    yield owner.post(f"{course}/people/invite", {"addresses": "bo@north.example\nnot an address", "role": "learner"})

    yield nobody.post("/accounts/login/", {"login": "nobody@north.example", "password": "wrong"})
    yield nobody.get(path_of(make_join_link(school)))
    invite(school, school.instructor, "ada@north.example")
    yield nobody.get(path_of(link_in(mail.outbox[-1].body)))
    reset_sign_in(school.visitor, by=school.owner)
    yield nobody.get(path_of(link_in(mail.outbox[-1].body)))
    yield [nobody.post("/accounts/forgot", {"email": "nobody@north.example"}) for _ in range(6)][-1]

    connect(school, lms)
    namesake = Person("u-9", [LEARNER], "L. Brandt", school.learner.email)
    yield nobody.get("/lti/enter")
    yield nobody.get(lms.login_address(school, namesake))
    yield launch(school, lms, namesake)


def public_pages():
    nobody = Client(headers={"host": ROOT_HOST})
    yield nobody.post("/signup", {"name": "East School", "slug": "east", "email": "ada@east.example"})
    token = re.search(r"/signup/(\S+)/confirm", mail.outbox[-1].body)[1]
    patterns = routes(settings.PUBLIC_SCHEMA_URLCONF)
    own = [route for route in patterns if not route.pattern.startswith(("/admin/", "/api/"))]
    yield from reached_by_address(own, {"token": token}, [nobody])


def operator_pages(school):
    """Django's admin, with each model's list and the form of one row."""
    operator = Client(headers={"host": ROOT_HOST})
    yield operator.get("/admin/login/")
    with enter(None):
        operator.force_login(Member.objects.create(email="op@example.org", role=Role.OPERATOR))
    account, _created = Account.objects.get_or_create(organization=school.organization)
    Review.objects.create(account=account, text="A charge was refunded.")
    yield operator.get("/admin/")
    yield operator.get("/admin/password_change/")
    for model, admin in site._registry.items():
        listing = reverse(f"operators:billing_{model._meta.model_name}_changelist", settings.PUBLIC_SCHEMA_URLCONF)
        yield operator.get(listing)
        if admin.list_display_links is not None and (row := model.objects.first()):
            yield operator.get(f"{listing}{row.pk}/change/")
