"""Against oidc-provider-mock, an OpenID provider written by others, on loopback."""

from functools import partial

import pytest

from accounts.models import Member, SingleSignOn
from tests.accounts import steps
from tests.accounts.steps import (
    follow,
    give_password,
    hire,
    invite,
    make_join_link,
    path_of,
    register_at,
    seats_of,
    sign_in,
    signed_in,
    wire,
)
from tests.database import execute

SSO = "/api/v1/organization/sso"
ADA = "ada@north.example"


@pytest.fixture
def configure(school, provider):
    registered = register_at(provider, school)

    def save(by=school.owner, **changes):
        return school.api(by).put(SSO, registered | changes)

    save.registered = registered
    return save


@pytest.fixture
def callback_for(school, provider):
    return partial(steps.callback_for, provider, school)


@pytest.fixture
def sign_on(school, callback_for):
    def visit(email, **options):
        browser = school.client()
        browser.reply = browser.get(callback_for(browser, email, **options))
        return browser

    return visit


def test_a_member_signs_on_and_is_known_by_subject_afterwards(school, configure, sign_on):
    reply, secret = configure(), configure.registered["client_secret"]
    assert reply.json()["redirect_uri"] == f"{school.url}/accounts/sso/callback"
    shown = reply.text + school.client(school.owner).get("/settings/sso").text
    assert secret not in shown + str(execute(f"TABLE {SingleSignOn._meta.db_table}")) + str(
        execute("TABLE accounts_auditentry")
    )
    assert signed_in(sign_on(school.learner.email.title(), subject="s1")) == school.learner
    assert signed_in(sign_on("married@north.example", subject="s1")) == school.learner
    assert "another account at the provider" in sign_on(school.learner.email, subject="recycled").reply.text


def test_other_domains_unverified_addresses_strangers_and_the_removed_are_refused(school, configure, sign_on):
    configure()
    school.api(school.owner).delete(f"/api/v1/members/{school.visitor.id}")
    refusals = {
        "Use your account at north.example": sign_on("ada@evilnorth.example"),
        "has not verified": sign_on(school.learner.email, email_verified=False),
        "has no account here": sign_on(ADA),
        "has been removed": sign_on(school.visitor.email),
    }
    for cause, browser in refusals.items():
        assert cause in browser.reply.text
        assert not signed_in(browser)


def test_signing_on_at_a_join_link_does_not_undo_a_removal(school, configure, sign_on):
    configure()
    link, enrolment = path_of(make_join_link(school)), school.learner.enrolments.get()
    school.client(school.instructor).post(f"/courses/{school.course.id}/people/{enrolment.id}/remove")

    browser = sign_on(school.learner.email, start=f"/accounts/sso?next={link}")
    assert (signed_in(browser), browser.post(link).status_code) == (school.learner, 403)
    assert seats_of(school.learner.email) == {}


def test_newcomers_come_by_invitation_join_link_or_domain(school, configure, sign_on):
    configure(required=True)
    [invited] = invite(school, school.instructor, ADA, "assistant")
    assert not signed_in(follow(school, invited["link"]))
    assert signed_in(sign_on(ADA)).name == "Ada"
    assert seats_of(ADA) == {"Pottery 101": "assistant"}
    link = path_of(make_join_link(school))
    assert not signed_in(follow(school, link, email="bo@north.example"))
    joiner = sign_on("bo@north.example", start=f"/accounts/sso?next={link}")
    joiner.post(joiner.reply.url)
    assert seats_of("bo@north.example") == {"Pottery 101": "learner"}
    configure(admit_new=True)
    assert signed_in(sign_on("cy@north.example")).role == "learner"


def test_signing_on_takes_an_address_back_from_whoever_claimed_it(school, configure, sign_on):
    configure()
    impostor = follow(school, make_join_link(school), email=ADA)
    assert signed_in(sign_on(ADA)).email_confirmed
    assert (signed_in(impostor), signed_in(sign_in(school, ADA))) == (None, None)


def test_requiring_it_ends_passwords_for_all_but_owners(school, configure, sign_on, mailbox):
    for member in (school.learner, school.owner):
        give_password(school, member)
    earlier, own = sign_in(school, school.learner.email), sign_in(school, school.owner.email)
    configure(required=True)
    assert (signed_in(earlier), signed_in(own)) == (None, school.owner)
    assert "requires single sign-on" in sign_in(school, school.learner.email).reply.text
    school.client().post("/accounts/forgot", {"email": school.learner.email})
    assert "You need no password" in mailbox[0].body
    assert signed_in(sign_in(school, school.owner.email))
    assert signed_in(sign_on(school.learner.email))
    school.api(school.owner).delete(SSO)
    assert signed_in(sign_in(school, school.learner.email))
    assert school.client().get("/accounts/sso").status_code == 404


def test_a_provider_that_an_admin_chose_cannot_sign_in_an_owner(school, provider, configure, sign_on):
    admin = hire(school, "alma", "admin")
    configure()
    configure(by=admin, name="Renamed")
    assert signed_in(sign_on(school.owner.email)) == school.owner
    configure(by=admin, **register_at(provider, school))
    assert "Owners sign in with their password" in sign_on(school.owner.email).reply.text
    assert not Member.objects.exclude(sso_subject=None).exists()


def test_a_callback_works_once_and_only_in_the_browser_that_started(school, other_school, configure, callback_for):
    configure()
    browser, bystander = school.client(), school.client()
    callback = callback_for(browser, school.learner.email)
    assert (bystander.get(callback).status_code, other_school.client().get(callback).status_code) == (400, 404)
    assert browser.get(callback).url == "/"
    assert browser.get(callback).status_code == 400


def test_wrong_settings_name_their_cause(school, provider, configure, sign_on, settings):
    assert "No OpenID configuration" in configure(issuer=f"{provider}/nowhere").json()["detail"]
    assert "not a domain" in configure(domains=["*"]).json()["detail"]
    assert configure(issuer=f"{provider}/.well-known/openid-configuration", client_secret="wrong").status_code == 200
    assert "refused the client ID or secret" in sign_on(school.learner.email).reply.text
    other_client = {name: value for name, value in configure.registered.items() if name != "client_secret"}
    assert (
        "Enter the secret" in school.api(school.owner).put(SSO, other_client | {"client_id": "other"}).json()["detail"]
    )
    settings.OUTBOUND_NETWORKS = []
    assert "not a public https address" in configure().json()["detail"]
    assert "not a public https address" in school.client().get("/accounts/sso").text


def test_a_refusal_by_the_provider_is_named(school, configure):
    configure()
    browser = school.client()
    denied = wire.post(browser.get("/accounts/sso").url, data={"action": "deny"})
    callback = denied.headers["location"].removeprefix(school.url)
    assert "access_denied" in browser.get(callback).text
    assert "did not finish" in browser.get("/accounts/sso/callback", {"error": "Call 555 0100"}).text


def test_a_pasted_secret_with_an_unseen_character_is_refused(school, configure):
    refused = configure(client_secret=configure.registered["client_secret"] + "\u200b")
    assert (refused.status_code, "U+200B" in refused.text) == (400, True)


def test_a_final_slash_or_full_stop_does_no_harm(school, provider, configure, sign_on):
    saved = configure(issuer=f" {provider}/.well-known/openid-configuration/ ", domains=["North.example."])
    assert saved.json().get("domains") == ["north.example"]
    assert signed_in(sign_on(school.learner.email)) == school.learner
