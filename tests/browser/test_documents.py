from playwright.sync_api import expect

from tests.browsing import PHONE, accessibility_violations
from tests.courses.driving import GLAZE, KILN
from tests.courses.working import Worker
from tests.documents import add_document, make_pdf
from tutor.courses.models import Group

HANDBOOK = f"# Handbook\n\n## Kilns\n\n{KILN}\n\n| Cone | Degrees |\n|---|---|\n| 04 | 1060 |\n\n## Glazes\n\n- {GLAZE}"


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
    page.get_by_label("Kind").select_option("answer_key")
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


def test_the_course_pages_are_accessible_and_fit_a_phone(school, browse):
    Group.objects.create(course=school.course, name="Monday")
    document = add_document(school, "handbook.md", HANDBOOK, pinned=True)
    page = browse(school, school.instructor, viewport=PHONE, color_scheme="dark")
    below = ["material", f"material/{document.id}", f"documents/{document.id}", "documents/note", "groups", "settings"]

    for address in ["/courses", *(f"/courses/{school.course.id}/{each}" for each in [*below, "preview"])]:
        assert page.goto(address).ok
        assert accessibility_violations(page) == [], address
        assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"], address


def test_the_api_docs_work_offline(school, browse):
    page, requested = browse(school), []
    page.on("request", lambda request: requested.append(request.url))
    page.goto("/api/v1/docs")
    expect(page.get_by_role("heading", name="Course Tutor")).to_be_visible()
    assert accessibility_violations(page) == []

    page.locator("#operations-search-search").get_by_role("button").first.click()
    expect(page.get_by_text("before the relevance floor")).to_be_visible()
    assert all(url.startswith((school.url, "data:")) for url in requested)
