"""Calls that are a step of an exchange with a phone, an LMS or an OpenID provider. The earlier steps run untimed."""

from collections.abc import Callable
from functools import partial
from urllib.parse import parse_qsl, urlsplit

from allauth.mfa.models import Authenticator
from allauth.mfa.recovery_codes.internal.auth import RecoveryCodes
from allauth.mfa.totp.internal.auth import SECRET_SESSION_KEY, TOTP, generate_totp_secret
from django.contrib.auth.hashers import make_password
from django.core.cache import cache
from django.test import Client

from accounts.links import sign_in_link
from accounts.models import Member
from benchmarks.interfaces.fakes import Fakes
from benchmarks.interfaces.routes import Call, Table
from tests.accounts.steps import PASSWORD, callback_for, code_for, follow, register_at
from tests.cast import School
from tests.integrations.launching import STUDENT, connect, signed_form, signed_in_by

HASHED = make_password(PASSWORD)
NEW_PASSWORD = dict.fromkeys(("password1", "password2"), "a wheel that turns slowly")
SECRET = generate_totp_secret()
SIGNED_IN = Call(ends="302 /(courses/|$)", proof=signed_in_by)


def calls(school: School, fakes: Fakes) -> Table:
    return with_a_password(school) | with_a_second_factor(school) | from_an_lms(school, fakes) | by_sso(school, fakes)


def with_a_password(school: School) -> Table:
    def browser(*, signed_in: bool) -> Call:
        Member.objects.filter(id=school.learner.id).update(password=HASHED)
        return Call(client=school.client(Member.objects.get(id=school.learner.id) if signed_in else None))

    inside, outside = (Call(before=partial(browser, signed_in=each)) for each in (True, False))
    saved = Call(NEW_PASSWORD | {"oldpassword": PASSWORD}, ends="302 /account$")
    return {
        r"^GET /accounts/login/$": outside,
        r"^POST /accounts/login/$": outside | Call({"login": school.learner.email}) | SIGNED_IN,
        r"^GET /account/(password|confirm)$": inside,
        r"^POST /account/confirm$": inside | Call(ends="302 /$"),
        r"^POST /account/password$": inside | saved,
        r"^POST /account/password/new$": saved,
    }


def with_a_second_factor(school: School) -> Table:
    learner = school.learner

    def with_phone(start: Callable[[], Client], *, recovery_codes: bool = False) -> Call:
        """allauth tries a code on a member's factors in no set order, and recovery codes take three queries to try."""

        def before() -> Call:
            cache.clear()  # It remembers the codes that have been used.
            TOTP.activate(learner, SECRET)
            if recovery_codes:
                RecoveryCodes.activate(learner)
            return Call({"code": code_for(SECRET, steps_ahead=1)}, client=start())

        return Call(before=before)

    def just_confirmed() -> Client:
        browser = school.client(learner)
        browser.post("/account/confirm/code", {"code": code_for(SECRET)})
        return browser

    def scanned() -> Call:
        browser = school.client(learner)
        browser.get("/account/two-step/on")
        return Call({"code": code_for(browser.session[SECRET_SESSION_KEY])}, client=browser)

    halfway = with_phone(lambda: follow(school, sign_in_link(learner)))
    unconfirmed = with_phone(lambda: school.client(learner))
    confirmed = with_phone(just_confirmed, recovery_codes=True)
    to_codes = Call(ends="302 /account/two-step/codes$")
    return {
        r"^GET /accounts/login/code$": halfway,
        r"^POST /accounts/login/code$": halfway | SIGNED_IN,
        r"^GET /account/confirm/code$": unconfirmed,
        r"^POST /account/confirm/code$": unconfirmed | Call(ends="302 /$"),
        r"^GET /account/two-step/on$": Call(),
        r"^POST /account/two-step/on$": Call(before=scanned) | to_codes,
        r"^POST /account/two-step/off$": confirmed | Call(proof=lambda reply: not Authenticator.objects.exists()),
        r"^POST /account/two-step/codes/new$": confirmed | to_codes,
        r" /account/two-step": confirmed,
    }


def from_an_lms(school: School, fakes: Fakes) -> Table:
    lms = fakes.lms

    def announced() -> Call:
        connect(school, lms)
        query = urlsplit(lms.login_address(school, STUDENT)).query
        return Call(dict(parse_qsl(query)), query=f"?{query}", client=school.client())

    def signed() -> Call:
        connect(school, lms)
        browser = school.client()
        return Call(signed_form(browser, school, lms, STUDENT), client=browser)

    def launched() -> Call:
        launch = signed()
        ticket = urlsplit(launch.client.post("/lti/launch", launch.body).url).query
        return Call(query=f"?{ticket}", client=launch.client)

    return {
        r" /lti/login$": Call(before=announced, headers={"sec-fetch-dest": "document"}, ends=f"302 {lms.url}/"),
        r"^GET /lti/launch$": Call(ends="40[013]"),  # Someone has reloaded it, and is sent back to the LMS.
        r"^POST /lti/launch$": Call(before=signed, ends="302 /lti/enter"),
        r" /lti/enter$": Call(before=launched) | SIGNED_IN,
    }


def by_sso(school: School, fakes: Fakes) -> Table:
    settings = register_at(fakes.provider, school) | {"domains": [school.learner.email.partition("@")[2]]}

    def configured() -> Call:
        school.api(school.owner).put("/api/v1/organization/sso", settings)
        return Call(client=school.client())

    def sent_back() -> Call:
        browser = configured().client
        callback = callback_for(fakes.provider, school, browser, school.learner.email)
        return Call(query=f"?{urlsplit(callback).query}", client=browser)

    return {
        r"^GET /accounts/sso$": Call(before=configured, ends=f"302 {fakes.provider}/"),
        r"^GET /accounts/sso/callback$": Call(before=sent_back) | SIGNED_IN,
    }
