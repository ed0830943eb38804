from playwright.sync_api import expect

from tests.browsing import PHONE, accessibility_violations
from tests.chat.asking import Asker
from tests.documents import add_document
from tests.evaluation.pottery import HOW_HOT, KILN, add_material, run_chores


def test_an_instructor_goes_from_a_helpful_answer_to_the_question_that_got_worse(school, browse, monkeypatch):
    add_material(school)
    ask = Asker(school)
    ask.api.put(f"/api/v1/messages/{ask(HOW_HOT)['message_id']}/feedback", {"rating": "up"})
    page = browse(school, school.instructor, viewport=PHONE)

    def is_well_made():
        assert accessibility_violations(page) == []
        assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]

    page.goto(f"/courses/{school.course.id}/report-card/questions")
    page.get_by_role("link", name="Pick from helpful answers").click()
    page.get_by_role("link", name=HOW_HOT).click()
    page.get_by_label("Which sentence of the course answers it?").fill(KILN)
    page.get_by_role("button", name="Trace this sentence").click()
    expect(page.get_by_role("heading", name="The right source was used")).to_be_visible()
    is_well_made()

    page.get_by_role("button", name="Keep as a golden question").click()
    expect(page.get_by_label("Sentence")).to_have_value(KILN)
    page.get_by_label("A right answer").fill("950 degrees.")
    page.get_by_role("button", name="Save question").click()
    page.get_by_role("link", name="Results").click()
    expect(page.get_by_text("A check is on its way")).to_be_visible()

    run_chores(monkeypatch)
    add_document(school, "kiln.md", KILN, doc_id="kiln", visibility="staff")
    run_chores(monkeypatch)
    page.reload()
    expect(page.get_by_role("heading", name="Got worse")).to_be_visible()
    expect(page.get_by_role("listitem").filter(has_text=HOW_HOT)).to_contain_text("Source unavailable")
    is_well_made()
