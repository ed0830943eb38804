from playwright.sync_api import expect

from accounts.links import sign_in_link
from tests.accounts.steps import PASSWORD, register_at, seats_of
from tests.browsing import PHONE, accessibility_violations


def test_a_sign_in_link_needs_only_to_be_opened(browse, school):
    page = browse(school)
    page.goto(sign_in_link(school.owner))
    expect(page.get_by_role("link", name="Olga Novak")).to_be_visible()
    page.get_by_role("button", name="Sign out").click()
    expect(page.get_by_role("heading", name="Sign in")).to_be_visible()


def test_a_sign_in_link_cannot_be_sent_twice_while_the_server_is_slow(browse, school):
    page, link = browse(school), sign_in_link(school.owner)
    # A 204 leaves the page as it is while an answer is awaited.
    page.route(link, lambda route: route.fulfill(status=204) if route.request.method == "POST" else route.continue_())
    with page.expect_response(lambda response: response.status == 204):
        page.goto(link, wait_until="commit")
    expect(page.get_by_role("button", name="Continue as")).to_be_disabled()


def test_an_instructor_copies_an_invitation_and_the_learner_joins_on_a_phone(browse, school):
    staff = browse(school, school.instructor, permissions=["clipboard-read", "clipboard-write"])
    staff.goto(f"/courses/{school.course.id}/people")
    staff.get_by_role("link", name="Invite people").click()
    staff.get_by_label("Email addresses").fill("Ada Byron <ada@north.example>\nnot an address")
    staff.get_by_role("button", name="Invite").click()
    staff.get_by_role("button", name="Copy ada@north.example").click()
    expect(staff.locator("#toast")).to_have_text("Copied")
    assert accessibility_violations(staff) == []

    learner = browse(school, viewport=PHONE)
    learner.goto(staff.evaluate("navigator.clipboard.readText()"))
    learner.get_by_label("New password", exact=True).fill(PASSWORD)
    learner.get_by_label("New password, again").fill(PASSWORD)
    learner.get_by_role("button", name="Join the course").click()
    learner.wait_for_url(f"**/courses/{school.course.id}**")
    assert seats_of("ada@north.example") == {"Pottery 101": "learner"}


def test_an_owner_sets_up_single_sign_on_and_a_learner_uses_it(browse, school, provider):
    registered = register_at(provider, school)
    owner = browse(school, school.owner)
    owner.goto("/settings/sso")
    for field in ("name", "issuer", "client_id", "client_secret"):
        owner.fill(f"#id_{field}", registered[field])
    owner.get_by_label("Allowed email domains").fill("@North.example, staff.north.example")
    owner.get_by_role("button", name="Save").click()
    expect(owner.get_by_role("status")).to_contain_text("Saved.")

    learner = browse(school)
    # The provider's own page asks for a stylesheet on the internet.
    learner.route("https://**", lambda request: request.abort())
    learner.goto("/account")
    learner.get_by_role("link", name="Continue with North ID").click()
    learner.locator("input[name=sub]").fill(school.learner.email)
    learner.keyboard.press("Enter")
    expect(learner.get_by_role("heading", name=school.learner.email)).to_be_visible()
