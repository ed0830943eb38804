"""Every page, under axe in light and dark, on a phone, and with names that are written from right to left."""

from tests.browser.every_page import is_page, operator_pages, page_templates, public_pages, school_pages
from tests.browsing import DESKTOP, PHONE, accessibility_violations
from tests.chat.asking import Asker
from tests.scenarios.belongings import belongings_of
from tutor.chat.models import Message
from tutor.courses.access import instructor_seat_in
from tutor.courses.documents import write_note

# Each ends in a mark that would show at the wrong end of a left-to-right line.
COURSE, NAME, QUESTION = "فن الفخار (متقدم)!", "לאה ברנדט.", "أين ينام الحمار الوحشي?"
HANDBOOK = f"# Kilns\n\n{QUESTION}\n\n| Cone | Degrees |\n|---|---|\n| 04 | 1060 |\n\n## Glazes\n\n- Stir them first."
COLOUR_RULES = ["color-contrast", "link-in-text-block"]
PHONE_RULES = ["scrollable-region-focusable", "button-name", "link-name"]

LAID_OUT_LEFT_TO_RIGHT = """texts => [...document.body.querySelectorAll(":not(option, title)")]
    .filter(element => texts.includes((element.value ?? element.textContent).toString().trim()))
    .filter(element => element.checkVisibility() && ![...element.children].some(child => child.textContent.trim()))
    .filter(element => {
        const style = getComputedStyle(element);
        return style.direction !== "rtl" && style.unicodeBidi !== "plaintext";
    })
    .map(element => element.outerHTML)"""


def show(page, reply):
    """Opens what the test client was sent, so that the result of a form can be looked at like any other page."""
    address, root = reply.wsgi_request.build_absolute_uri(), reply.wsgi_request.build_absolute_uri("/")
    page.context.clear_cookies()
    page.context.add_cookies(
        [{"name": name, "value": value, "url": root} for name, value in reply.wsgi_request.COOKIES.items()]
    )

    def answer(route):
        if not route.request.is_navigation_request():
            route.continue_()
        elif (route.request.method, route.request.url) == ("GET", address):
            route.fulfill(status=reply.status_code, headers=dict(reply.headers), body=reply.content)
        else:  # A page that moves on by itself stays where it is.
            route.fulfill(status=204)

    page.unroute_all()
    page.route(lambda url: "/static/" not in url, answer)
    page.goto(address, wait_until="commit")
    page.wait_for_function("() => document.readyState === 'complete' && document.querySelector('h1, h2, form')")


def faults_of(page):
    page.set_viewport_size(DESKTOP)
    page.emulate_media(color_scheme="light", reduced_motion="reduce")
    yield from accessibility_violations(page)
    yield from (("direction", html) for html in page.evaluate(LAID_OUT_LEFT_TO_RIGHT, [COURSE, NAME, QUESTION]))
    page.emulate_media(color_scheme="dark")
    yield from ((f"{rule}, dark", html) for rule, html in accessibility_violations(page, COLOUR_RULES))
    page.set_viewport_size(PHONE)
    yield from ((f"{rule}, phone", html) for rule, html in accessibility_violations(page, PHONE_RULES))
    if (width := page.evaluate("document.documentElement.scrollWidth")) > PHONE["width"]:
        yield "wider than a phone", str(width)


def every_page(school, lms):
    values = belongings_of(school)
    seat = instructor_seat_in(school.instructor, school.course.id)
    write_note(seat, "Handbook", HANDBOOK, doc_id=values["doc_id"])
    school.course.title, school.learner.name = COURSE, NAME
    school.course.save(update_fields=["title"])
    school.learner.save(update_fields=["name"])
    assert Message.objects.update(question=QUESTION, standalone=QUESTION)
    Asker(school)("x" * 200)
    return [*school_pages(school, values, lms), *public_pages(), *operator_pages(school)]


def test_every_page_is_accessible(school, browse, lms, mailbox, stripe):
    replies = every_page(school, lms)
    assert [reply.request["PATH_INFO"] for reply in replies if not is_page(reply)] == []
    rendered = {template.name for reply in replies for template in reply.templates}
    assert page_templates() - rendered == set(), "Lead to each new page in tests/browser/every_page.py"

    page, faults = browse(school), []
    for reply in replies:
        show(page, reply)
        faults += [f"{reply.request['PATH_INFO']}: {rule}: {html[:200]}" for rule, html in faults_of(page)]
    assert not faults, "\n".join(faults)
