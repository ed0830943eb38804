from playwright.sync_api import expect

from tests.browsing import accessibility_violations
from tests.courses.driving import KILN
from tests.courses.working import Worker
from tests.documents import make_pdf


def file(name, content):
    return {"name": name, "mimeType": "application/octet-stream", "buffer": content}


def test_an_instructor_makes_a_course_and_watches_its_files_arrive(school, browse, monkeypatch):
    worker = Worker(monkeypatch)
    page = browse(school, school.instructor)
    page.goto("/")
    page.get_by_label("Title").fill("Glass 101")
    page.get_by_role("button", name="Create course").click()

    chosen = [file("kiln.pdf", make_pdf([KILN])), file("old.doc", b"text"), file("torn.pdf", b"%PDF-1.4")]
    page.get_by_label("Drop files here").set_input_files(chosen)
    page.get_by_label("Who may read it").select_option("staff")
    page.get_by_role("button", name="Upload").click()

    expect(page.locator("#chosen")).to_contain_text("old Word format")
    rows = page.locator("#documents li")
    expect(rows.filter(has_text="Waiting")).to_have_count(2)
    page.get_by_label("Select kiln").check()
    worker.drain()
    expect(rows.filter(has_text="kiln.pdf")).to_contain_text("Ready")
    expect(rows.filter(has_text="kiln.pdf")).to_contain_text("Staff only")
    expect(rows.filter(has_text="torn.pdf")).to_contain_text("damaged")
    assert accessibility_violations(page) == []

    page.get_by_role("button", name="Open to learners").click()  # The tick outlived the list's refreshing.
    expect(rows.filter(has_text="kiln.pdf")).not_to_contain_text("Staff only")
    rows.get_by_role("button", name="Retry").click()
    rows.get_by_role("button", name="Cancel").click()
    expect(rows.filter(has_text="torn.pdf")).to_contain_text("Cancelled")


def test_the_api_docs_work_offline(school, browse):
    page, requested = browse(school), []
    page.on("request", lambda request: requested.append(request.url))
    page.goto("/api/v1/docs")
    expect(page.get_by_role("heading", name="Course Tutor")).to_be_visible()

    page.mouse.wheel(0, 5000)  # Only what is in view is drawn.
    page.locator("#operations-tag-search").click()
    page.locator("#operations-search-search").get_by_role("button").first.click()
    expect(page.get_by_text("before the relevance floor")).to_be_visible()
    assert all(url.startswith((school.url, "data:")) for url in requested)
