from datetime import timedelta

import httpx
from allauth.mfa.models import Authenticator
from django.core import mail
from django.utils import timezone

from accounts.links import sign_in_link
from accounts.models import AuditEntry, Link
from tenants.context import enter
from tests.accounts.steps import PASSWORD, code_for, follow, give_password, link_in, path_of, sign_in, signed_in

NEW_PASSWORD = "a wheel that turns slowly"


def test_a_password_signs_in_whatever_the_case_of_the_address_and_signing_out_ends_it(school):
    give_password(school, school.learner)
    assert not signed_in(sign_in(school, school.learner.email, "wrong"))
    browser = sign_in(school, f" {school.learner.email.upper()} ")
    assert signed_in(browser) == school.learner
    browser.post("/accounts/logout")
    assert not signed_in(browser)
    logged = AuditEntry.objects.filter(target=f"member:{school.learner.id}").order_by("id")
    assert [entry.action for entry in logged] == ["member.sign_in_failed", "member.signed_in"]


def test_there_is_no_open_sign_up_and_no_redirect_off_the_host(school):
    give_password(school, school.learner)
    assert school.client().get("/accounts/signup/").status_code == 404
    typed = {"login": school.learner.email, "password": PASSWORD, "next": "https://elsewhere.example/"}
    assert school.client().post("/accounts/login/", typed).url == "/"


def test_five_wrong_passwords_lock_that_address_in_that_organization_only(school, other_school):
    namesake = other_school.learner
    namesake.email = school.learner.email
    with enter(other_school.organization):
        namesake.save()
    for place, member in ((school, school.learner), (school, school.visitor), (other_school, namesake)):
        give_password(place, member)
    for _ in range(5):
        sign_in(school, school.learner.email, "wrong")
    assert "Too many failed" in sign_in(school, school.learner.email).reply.text
    assert signed_in(sign_in(school, school.visitor.email))
    assert signed_in(sign_in(other_school, namesake.email))


def test_behind_a_proxy_attempts_are_counted_for_each_client(school, server, settings):
    settings.ACCOUNT_RATE_LIMITS = {"login": "2/m/ip"}
    token = "t" * 32

    def attempt(forwarded_for):
        headers = {"host": school.host, "x-forwarded-for": forwarded_for, "cookie": f"csrftoken={token}"}
        typed = {"csrfmiddlewaretoken": token, "login": "nobody@north.example", "password": "wrong"}
        return httpx.post(f"{server}/accounts/login/", data=typed, headers=headers, trust_env=False).status_code

    assert [attempt(f"192.0.2.{claimed}, 198.51.100.1") for claimed in range(3)] == [200, 200, 429]
    assert attempt("198.51.100.2") == 200


def test_a_sign_in_link_survives_prefetching_is_stored_hashed_and_expires(school):
    link, late = (path_of(sign_in_link(school.learner)) for _ in range(2))
    scanner = school.client()
    assert (scanner.head(link).status_code, scanner.get(link).status_code, signed_in(scanner)) == (200, 200, None)
    assert link[-48:] not in str(Link.objects.values())
    assert signed_in(follow(school, link)) == school.learner
    Link.objects.update(expires_at=timezone.now() - timedelta(seconds=1))
    assert follow(school, late).reply.status_code == 410


def test_a_reset_by_mail_works_once_ends_other_sessions_and_reveals_no_addresses(school, mailbox):
    old_session = school.client(school.learner)
    replies = [school.client().post("/accounts/forgot", {"email": e}) for e in (school.learner.email, "no@x.example")]
    assert all("If that address has an account" in reply.text for reply in replies)
    [message] = mailbox
    assert (message.to, message.from_email) == ([school.learner.email], "North College <no-reply@localhost>")
    link = link_in(message.body)
    assert "too short" in follow(school, link, password="short", again="short").reply.text
    assert "differ" in follow(school, link, again="something else entirely").reply.text
    assert signed_in(follow(school, link)) == school.learner
    assert follow(school, link).reply.status_code == 410
    assert not signed_in(old_session)
    assert signed_in(sign_in(school, school.learner.email))


def test_reset_requests_are_limited(school, mailbox):
    statuses = [school.client().post("/accounts/forgot", {"email": school.learner.email}).status_code for _ in range(6)]
    assert (statuses[-2:], len(mailbox)) == ([200, 429], 5)


def test_without_mail_an_admin_copies_the_reset_link_from_the_page(school):
    assert (
        "Ask one of your organization" in school.client().post("/accounts/forgot", {"email": school.learner.email}).text
    )
    page = school.client(school.owner).post(f"/members/{school.learner.id}/reset")
    assert "no-store" in page["Cache-Control"]
    assert signed_in(follow(school, link_in(page.text))) == school.learner
    assert mail.outbox == []


def test_someone_who_came_by_link_chooses_a_password_and_changes_it(school):
    browser = follow(school, sign_in_link(school.owner))
    assert browser.post("/account/password/new", {"password1": PASSWORD, "password2": PASSWORD}).url == "/account"
    elsewhere, unused = sign_in(school, school.owner.email), sign_in_link(school.owner)
    browser.post("/account/password", {"oldpassword": PASSWORD, "password1": NEW_PASSWORD, "password2": NEW_PASSWORD})
    assert (signed_in(browser), signed_in(elsewhere), signed_in(follow(school, unused))) == (school.owner, None, None)
    assert signed_in(sign_in(school, school.owner.email, NEW_PASSWORD))


def test_a_second_factor_is_encrypted_and_asked_for_after_a_password_or_a_link(school):
    give_password(school, school.learner)
    browser = sign_in(school, school.learner.email)
    assert browser.get("/account/two-step/on").url.startswith("/account/confirm")
    browser.post("/account/confirm", {"password": PASSWORD})
    secret = browser.get("/account/two-step/on").context["form"].secret
    codes = browser.post("/account/two-step/on", {"code": code_for(secret)}, follow=True)
    assert secret not in str(Authenticator.objects.values())

    second = sign_in(school, school.learner.email)
    assert second.reply.url == "/accounts/login/code"
    second.post(second.reply.url, {"code": "12345"})
    assert not signed_in(second)
    second.post(second.reply.url, {"code": code_for(secret, steps_ahead=1)})
    assert signed_in(second) == school.learner

    reset = f"/api/v1/members/{school.learner.id}/reset"
    third = follow(school, school.api(school.owner).post(reset).json()["link"])
    assert third.reply.url == "/accounts/login/code"
    third.post(third.reply.url, {"code": codes.context["unused_codes"][0]})
    assert signed_in(third) == school.learner

    lost_phone = school.api(school.owner).post(reset, {"everything": True}).json()["link"]
    assert not signed_in(third)
    assert signed_in(follow(school, lost_phone)) == school.learner
