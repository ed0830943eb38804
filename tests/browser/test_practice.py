from playwright.sync_api import expect

from tests.browsing import PHONE, accessibility_violations
from tests.documents import add_document
from tutor.local import demo
from tutor.practice.models import Step


def tab_to(page, control):
    expect(control).to_be_visible()
    for _ in range(60):
        if control.evaluate("control => control === document.activeElement"):
            return
        page.keyboard.press("Tab")
    raise AssertionError("The keyboard does not reach it")


def press(page, role, name):
    tab_to(page, page.get_by_role(role, name=name, exact=True))
    with page.expect_navigation():
        page.keyboard.press("Enter")


def pending():
    return Step.objects.filter(state="pending").order_by("position").first()


def add_demo(school, *names):
    for name in names:
        add_document(school, name, (demo.COURSE_FILES / name).read_bytes(), **demo.DETAILS.get(name, {}))


def test_a_learner_goes_through_hint_quiz_and_review_by_keyboard(school, browse):
    add_demo(school, "problem-set-1.md", "lecture-1-running-time.md", "lecture-4-hash-tables.md")
    page = browse(school, school.learner)
    page.goto(f"/courses/{school.course.id}")
    expect(page.get_by_role("link", name="What is a hash table?")).to_be_visible()
    page.keyboard.type("My program needs 3 s for 10000 records and 12 s for 20000. How long for 80000?")
    page.keyboard.press("Enter")
    expect(page.locator(".turn").last).to_contain_text("This matches problem 3 of “Problem set 1”")
    expect(page.locator(".turn").last).to_contain_text("Then read Lecture 1: Measuring running time")
    tab_to(page, page.get_by_role("button", name="Give me another hint"))
    page.keyboard.press("Enter")
    expect(page.locator(".turn").last).to_contain_text("Look closely at this")
    assert accessibility_violations(page) == []

    press(page, "link", "Practice")
    tab_to(page, page.get_by_label("From a document"))
    page.keyboard.type("Lecture 4")
    press(page, "button", "Start a quiz")
    assert accessibility_violations(page) == []
    for done, is_right in enumerate((True, False, True, False)):
        expect(page.get_by_text(f"{done} of 5 done")).to_be_visible()
        step = pending()
        tab_to(page, page.get_by_role("radio").first)
        page.keyboard.press("Space")
        for _ in range([option.text == step.item.answer for option in step.options].index(is_right)):
            page.keyboard.press("ArrowDown")
        press(page, "button", "Check")
        expect(page.locator(".verdict")).to_be_focused()
        expect(page.locator(".verdict")).to_contain_text("Right." if is_right else "Not right.")
        expect(page.get_by_role("figure")).to_contain_text("Lecture 4: Hash tables")
        press(page, "link", "Next")
    press(page, "button", "Skip")
    expect(page.get_by_role("heading", name="2 of 5 right")).to_be_focused()
    assert accessibility_violations(page) == []

    page.set_viewport_size(PHONE)
    page.emulate_media(color_scheme="dark")
    press(page, "button", "Review 2 questions")
    expect(page.get_by_label("Your answer")).to_be_focused()
    page.keyboard.type("what does slot mean?")
    press(page, "button", "Check")
    expect(page.get_by_text("the question is still open")).to_be_visible()
    tab_to(page, page.get_by_label("Your answer"))
    page.keyboard.type(pending().item.answer.lower())
    press(page, "button", "Check")
    expect(page.locator(".verdict")).to_contain_text("Right.")
    press(page, "link", "Next")
    press(page, "button", "Show answer")
    assert accessibility_violations(page) == []
    press(page, "button", "Well")
    press(page, "link", "Back to practice")
    expect(page.get_by_text("1 question is due")).to_be_visible()  # The one that took help.
    expect(page.locator(".remembered")).to_have_text("Lecture 4: Hash tables")
    assert accessibility_violations(page) == []
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]

    page.on("dialog", lambda dialog: dialog.accept())
    press(page, "button", "Clear my practice record")
    expect(page.get_by_text("Nothing, beyond the conversation")).to_be_visible()


def test_an_instructor_arranges_teaching(school, browse):
    add_demo(school, "problem-set-1.md", "problem-set-1-answer-key.md", "lecture-4-hash-tables.md")
    page = browse(school, school.instructor)
    page.goto(f"/courses/{school.course.id}/teaching")
    page.get_by_label("Guide:").check()
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_text("Saved.")).to_be_visible()
    expect(page.get_by_label("Guide:")).to_be_checked()

    page.get_by_role("link", name="Assignments").click()
    page.get_by_role("link", name="Change").click()
    page.get_by_label("Due", exact=True).fill("2099-03-06T17:00")
    page.get_by_label("Its answer key").select_option(label="Problem set 1: answer key")
    page.get_by_label("Release the key").fill("2099-03-01T09:00")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_text("before the assignment is due")).to_be_visible()
    page.get_by_label("Release the key").fill("2099-03-09T09:00")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_text("Hidden until 9 Mar")).to_be_visible()
    assert accessibility_violations(page) == []

    page.get_by_role("link", name="Practice items").click()
    page.get_by_label("Document", exact=True).select_option(label="Lecture 4: Hash tables")
    page.get_by_role("button", name="Show").click()
    page.get_by_role("button", name="Make items").click()
    page.get_by_role("link", name="Edit").first.click()
    page.get_by_label("Question").fill("What keeps keys in slots? A ___.")
    page.get_by_role("button", name="Save").click()
    page.get_by_role("button", name="Retire").first.click()
    expect(page.locator(".item", has_text="What keeps keys")).to_contain_text("Retired")
    assert accessibility_violations(page) == []

    page.get_by_role("link", name="Pauses").click()
    page.get_by_label("Until").fill("2099-01-01T12:00")
    page.get_by_role("button", name="Add pause").click()
    expect(page.get_by_text("Paused now")).to_be_visible()
    page.get_by_role("button", name="End it now").click()
    expect(page.get_by_text("No pause is planned")).to_be_visible()
