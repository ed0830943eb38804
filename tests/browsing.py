"""The production web server on a thread of the test process, and Chromium to drive it."""

import shutil
import threading

import pytest
import uvicorn
from axe_playwright_python.sync_playwright import Axe
from django.conf import settings
from playwright.sync_api import expect, sync_playwright

from tests.environment import LISTENER
from tutor.site.asgi import application

DESKTOP = {"width": 1280, "height": 800}
PHONE = {"width": 390, "height": 780}
PATIENCE_MS = 30_000
WCAG_21_AA = ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa"]


@pytest.fixture(scope="session")
def web_server(django_db_setup):
    server = uvicorn.Server(uvicorn.Config(application, lifespan="off", log_config=None))
    thread = threading.Thread(target=server.run, args=([LISTENER],), daemon=True)
    thread.start()
    yield
    server.should_exit = True
    thread.join(10)


@pytest.fixture
def server(web_server, database):
    """The root host's URL. Python may not resolve an organization's host: send it as the Host header."""
    return settings.TUTOR_URL


@pytest.fixture(scope="module")
def chromium():
    """Playwright keeps an event loop running on the test's thread, so browser tests have modules of their own."""
    program = shutil.which("chromium") or shutil.which("chromium-browser") or shutil.which("google-chrome")
    expect.set_options(timeout=PATIENCE_MS)
    with pytest.MonkeyPatch.context() as patch, sync_playwright() as playwright:
        patch.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "1")
        yield playwright.chromium.launch(executable_path=program)


@pytest.fixture
def browse(chromium, server):
    """`browse(school, member)` opens a page with that member signed in. Script and CSP errors fail the test."""
    contexts, errors = [], []

    def open_page(school, member=None, **options):
        context = chromium.new_context(**{"base_url": school.url, "viewport": DESKTOP, **options})
        contexts.append(context)
        cookies = school.cookies(member) if member else {}
        context.add_cookies([{"name": name, "value": value, "url": school.url} for name, value in cookies.items()])
        page = context.new_page()
        page.on("pageerror", lambda error: errors.append(str(error)))
        page.on(
            "console",
            lambda line: "Content Security Policy" in line.text and errors.append(f"{line.location} {line.text}"),
        )
        return page

    yield open_page
    for context in contexts:
        context.close()
    assert errors == []


def accessibility_violations(page, only=WCAG_21_AA):
    """`only` are axe's tags, or its rules."""
    if not page.evaluate("'axe' in window"):
        page.evaluate(Axe().axe_script)
    # Preloading copies imported stylesheets into the page, which the content security policy refuses.
    options = {"runOnly": only, "resultTypes": ["violations"], "preload": False}
    violations = page.evaluate("async options => (await axe.run(options)).violations", options)
    return [(violation["id"], node["html"]) for violation in violations for node in violation["nodes"]]
