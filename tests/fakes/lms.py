"""An LMS on loopback. lti1p3platform, which we did not write, announces and signs its launches."""

import json
import threading
from contextlib import contextmanager
from dataclasses import dataclass, field
from functools import cache
from html import escape
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from ipaddress import ip_network
from types import SimpleNamespace
from urllib.parse import parse_qsl, urlsplit

import pytest

MEMBERSHIP = "http://purl.imsglobal.org/vocab/lis/v2/membership"
LEARNER, INSTRUCTOR = f"{MEMBERSHIP}#Learner", f"{MEMBERSHIP}#Instructor"
CLAIM = "https://purl.imsglobal.org/spec/lti/claim/"
CLIENT_ID, DEPLOYMENT_ID = "10000000000042", "7:north"


@dataclass(frozen=True)
class Person:
    subject: str
    roles: list
    name: str | None = None
    email: str | None = None
    # In place of what the LMS would say.
    claims: dict = field(default_factory=dict)
    seconds: int = 300


@cache
def key_pair(name):
    from jwcrypto.jwk import JWK

    key = JWK.generate(kty="RSA", size=2048)
    return key.export_to_pem().decode(), key.export_to_pem(private_key=True, password=None).decode()


class Lms:
    """It has Moodle's paths."""

    def __init__(self, url):
        self.url, self.key_fetches, self.is_down, self.people = url, 0, False, {}
        self.published_key = self.signing_key = "first"

    def platform(self, tool_url=""):
        from lti1p3platform.ltiplatform import LTI1P3PlatformConfAbstract
        from lti1p3platform.registration import Registration

        registration = Registration().set_iss(self.url).set_client_id(CLIENT_ID).set_deployment_id(DEPLOYMENT_ID)
        registration.set_oidc_login_url(f"{tool_url}/lti/login").set_launch_url(f"{tool_url}/lti/launch")
        registration.set_platform_public_key(key_pair(self.published_key)[0])
        registration.set_platform_private_key(key_pair(self.signing_key)[1])

        class Platform(LTI1P3PlatformConfAbstract):
            def init_platform_config(self):
                self._registration = registration

            def get_registration_by_params(self):
                return registration

        return Platform()

    def login_address(self, school, person):
        from lti1p3platform.oidc_login import OIDCLoginAbstract

        class Login(OIDCLoginAbstract):
            def set_lti_message_hint(self):
                self._lti_message_hint = '{"link": "a&b=c"}'

            def get_redirect(self, url):
                return url

        self.people[person.subject] = person
        login = Login(None, self.platform(school.url))
        login.set_lti_message_hint()
        return login.initiate_login(person.subject)

    def answer(self, address):
        """The form that the LMS posts when a browser is sent to this address of its own."""
        from lti1p3platform.message_launch import MessageLaunchAbstract

        query = dict(parse_qsl(urlsplit(address).query))
        assert address.partition("?")[0].endswith("/mod/lti/auth.php")
        assert query["lti_message_hint"] == '{"link": "a&b=c"}'
        fixed = [query[name] for name in ("scope", "response_type", "response_mode", "prompt")]
        assert fixed == ["openid", "id_token", "form_post", "none"]
        person = self.people[query["login_hint"]]

        class Launch(MessageLaunchAbstract):
            def prepare_launch(self, preflight):
                self.set_user_data(person.subject, person.roles, person.name, person.email)
                self.set_resource_link_claim("link-1")
                self.set_launch_context_claim("course-1", context_title="Glassblowing 210")
                self.set_extra_claims(person.claims)
                self.set_id_token_expiration(person.seconds)

            def render_launch_form(self, launch_data):
                return launch_data

        tool_url = query["redirect_uri"].removesuffix("/lti/launch")
        return Launch(SimpleNamespace(get_data=query), self.platform(tool_url)).lti_launch()

    def page(self, path):
        if path.startswith("/course?"):
            frame = escape(dict(parse_qsl(urlsplit(path).query))["frame"])
            return f'<iframe title="Tool" width="900" height="600" src="{frame}"></iframe>'
        if path.startswith("/mod/lti/auth.php"):
            form = self.answer(path)
            inputs = "".join(f'<input name="{name}" value="{escape(form[name])}">' for name in ("state", "id_token"))
            return f'<form method="post" action="{form["launch_url"]}">{inputs}</form><script>document.forms[0].submit()</script>'  # noqa: E501
        if path == "/mod/lti/certs.php" and not self.is_down:
            self.key_fetches += 1
            return json.dumps(self.platform().get_jwks())
        return None


@contextmanager
def running():
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            page = lms.page(self.path)
            self.send_response(404 if page is None else 200)
            self.send_header("Content-Type", "text/html")
            self.end_headers()
            self.wfile.write((page or "").encode())

        def log_message(self, *arguments):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        lms = Lms(f"http://127.0.0.1:{server.server_port}")
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield lms
        server.shutdown()


@pytest.fixture
def lms(settings):
    settings.OUTBOUND_NETWORKS = [ip_network("127.0.0.1")]
    with running() as fake:
        yield fake
