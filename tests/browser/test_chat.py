import io

from playwright.sync_api import expect
from reportlab.lib.styles import getSampleStyleSheet
from reportlab.platypus import BaseDocTemplate, Frame, FrameBreak, PageBreak, PageTemplate, Paragraph

from billing.limits import set_by_hand
from tests.browsing import PHONE, accessibility_violations
from tests.chat.asking import stock
from tests.fakes.anthropic import Reply, Stall, Text
from tutor.chat.models import Message

FACT = "Raku pots are lifted from the kiln with tongs while they still glow, and are then buried in sawdust."


def two_columns():
    """The fact is in the right column of the second page, level with lines of the left one."""
    file, style = io.BytesIO(), getSampleStyleSheet()["BodyText"]
    columns = [Frame(left, 60, 230, 720) for left in (55, 310)]

    def about(topic):
        told = (
            f"Remark {n} on {topic} is one that every potter learns in the studio by patient practice."
            for n in range(9)
        )
        return Paragraph(" ".join(told), style)

    story = [about("centring"), FrameBreak(), about("trimming"), PageBreak(), about("handles"), FrameBreak()]
    story += [Paragraph(f"Some firings are quick. {FACT} The smoke blackens the bare clay.", style), about("lids")]
    BaseDocTemplate(file, pageTemplates=[PageTemplate(frames=columns)]).build(story)
    return file.getvalue()


def ask(page, question):
    page.get_by_label("Your question").fill(question)
    page.keyboard.press("Enter")


def test_upload_a_pdf_ask_and_open_the_citation(school, browse, anthropic):
    staff = browse(school, school.instructor)
    staff.goto(f"/courses/{school.course.id}")
    staff.get_by_role("link", name="Add documents").click()
    staff.locator("[type=file]").first.set_input_files(
        {"name": "raku.pdf", "mimeType": "application/pdf", "buffer": two_columns()}
    )
    staff.get_by_role("button", name="Upload", exact=True).click()
    expect(staff.get_by_text("Ready", exact=True)).to_be_visible()

    anthropic.script(Reply(Text("With **tongs**, while they glow.", cite="lifted from the kiln")))
    page = browse(school, school.learner)
    page.goto(f"/courses/{school.course.id}")
    ask(page, "How are raku pots lifted from the kiln?")
    expect(page.get_by_role("button", name="Helpful", exact=True)).to_be_visible()
    page.get_by_role("link", name="Source 1").click()

    panel = page.get_by_role("dialog")
    expect(panel).to_contain_text("p. 2 · raku.pdf")
    expect(panel.locator("mark")).to_have_text(FACT)
    expect(panel.locator(".highlight").first).to_be_in_viewport()
    sheet = panel.locator("svg[role=img]").bounding_box()
    lines = [line.bounding_box() for line in panel.locator(".highlight").all()]
    assert 2 <= len(lines) <= 3
    assert all(line["x"] > sheet["x"] + sheet["width"] / 2 for line in lines)
    assert all(line["y"] < sheet["y"] + sheet["height"] / 5 for line in lines)
    assert accessibility_violations(page) == []
    panel.get_by_role("link", name="Earlier").click()
    expect(panel.get_by_role("img", name="p. 1. Its text follows.")).to_be_visible()
    expect(panel.locator(".highlight, mark")).to_have_count(0)
    with page.expect_download() as download:
        panel.get_by_role("link", name="Original file").click()
    assert download.value.suggested_filename == "raku.pdf"

    page.reload()
    expect(page.locator(".answer strong")).to_have_text("tongs")
    expect(page.get_by_role("navigation", name="Your conversations")).to_contain_text("How are raku pots")


def test_by_keyboard_alone_an_answer_or_an_error_is_announced_once(school, browse, anthropic):
    stock(school)
    set_by_hand(questions=1)
    stall = Stall()
    anthropic.script(Reply("The exam ", stall, Text("is on 14 December.", cite="14 December")))
    page = browse(school, school.learner, color_scheme="dark")
    page.goto(f"/courses/{school.course.id}")
    expect(page.locator("#footnote")).to_contain_text("1 question left")
    page.evaluate("""() => {
        window.heard = [];
        for (const region of document.querySelectorAll("[role=status], [role=alert], [aria-live]"))
            new MutationObserver(() => region.textContent && heard.push(region.textContent))
                .observe(region, {childList: true});
    }""")
    page.keyboard.type("When is the final exam?\n")
    expect(page.locator(".answer")).to_have_text("The exam")
    assert page.evaluate("heard") == []
    stall.resume.set()
    expect(page.locator("#footnote")).to_contain_text("used all its questions")
    assert [said[:27] for said in page.evaluate("heard")] == ["The exam is on 14 December."]

    citation = page.get_by_role("link", name="Source 1: Syllabus, Exams")
    for _ in range(8):
        page.keyboard.press("Shift+Tab")
        if citation.evaluate("link => link === document.activeElement"):
            break
    page.keyboard.press("Enter")
    expect(page.get_by_role("dialog").get_by_role("heading", name="Syllabus")).to_be_focused()
    panel = page.get_by_role("dialog")
    panel.get_by_role("link", name="Later").press("Enter")
    expect(panel).to_contain_text("Late pieces lose")
    expect(panel).not_to_contain_text("Hall 12")
    assert accessibility_violations(page) == []
    panel.get_by_role("link", name="Back to the quote").press("Enter")
    expect(panel.locator("mark")).to_contain_text("Hall 12")
    page.keyboard.press("Escape")
    expect(citation).to_be_focused()

    ask(page, "What is wedging?")
    expect(page.locator("#problem")).to_contain_text("used all its questions")
    expect(page.get_by_label("Your question")).to_have_value("What is wedging?")
    assert len(page.evaluate("heard")) == 2


def test_on_a_phone_stop_give_feedback_and_ask_the_instructor(school, browse, anthropic):
    stock(school)
    hostile = '<img src=x onerror="alert(1)"> ![](https://evil.example/x.png) '
    anthropic.script(Reply(Text("Wedging pushes air out. ", cite="pushes air"), hostile, "And then ", Stall()))
    page = browse(school, school.learner, viewport=PHONE)
    page.goto(f"/courses/{school.course.id}?q=What+is+wedging")
    page.get_by_role("button", name="Send", exact=True).click()
    expect(page.locator(".answer")).to_contain_text("And then")
    page.get_by_role("button", name="Stop").click()
    assert anthropic.calls[0].disconnected.wait(10)
    expect(page.get_by_text("stopped before its end").first).to_be_visible()
    expect(page.locator(".answer img")).to_have_count(0)

    page.get_by_role("button", name="Not helpful").click()
    page.get_by_label("What was wrong?").fill("Too short")
    page.keyboard.press("Enter")
    expect(page.get_by_text("Thank you.")).to_be_visible()

    ask(page, "Who won the 1998 World Cup?")
    refusal = page.locator(".turn.refused")
    refusal.get_by_text("Ask my instructor").click()
    assert accessibility_violations(page) == []
    refusal.get_by_role("button", name="Send to my instructor").click()
    expect(refusal).to_contain_text("Sent to your instructor")
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
    stopped, refused = Message.objects.order_by("created_at")
    assert (stopped.rating, stopped.comment, stopped.status) == ("down", "Too short", "interrupted")
    assert refused.asked_instructor_at
    assert refused.conversation_id == stopped.conversation_id
