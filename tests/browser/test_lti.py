from urllib.parse import urlencode

from playwright.sync_api import expect

from accounts.models import Member
from tests.accounts.steps import PASSWORD
from tests.browsing import PHONE
from tests.chat.asking import stock
from tests.fakes.lms import CLIENT_ID, DEPLOYMENT_ID, LEARNER, Person
from tests.integrations.launching import STUDENT, TEACHER, connect, roles_of


def test_an_admin_registers_moodle_and_an_instructor_sets_up_a_course(browse, school, lms):
    admin = browse(school, school.owner)
    admin.goto("/settings/lms")
    admin.get_by_role("link", name="Moodle").click()
    expect(admin.get_by_text(f"{school.url}/lti/login")).to_be_visible()
    admin.get_by_label("Issuer").fill(lms.url)
    admin.get_by_label("Client ID").fill(f" {CLIENT_ID} ")
    admin.get_by_label("Deployment IDs").fill(f"3\n{DEPLOYMENT_ID}\n")
    admin.get_by_role("button", name="Save").click()
    expect(admin.get_by_text("No launches yet")).to_be_visible()

    teacher = browse(school, viewport=PHONE, color_scheme="dark")
    teacher.goto(lms.login_address(school, TEACHER))
    expect(teacher.get_by_role("heading", name="Set up the tutor")).to_be_visible()
    teacher.get_by_role("button", name="Continue").click()
    teacher.wait_for_url("**/documents")
    assert roles_of(Member.objects.get(email=TEACHER.email)) == {"Glassblowing 210": "instructor"}

    admin.reload()
    expect(admin.get_by_role("link", name="Choose course Glassblowing 210")).to_be_visible()


def test_a_framed_launch_with_third_party_cookies_blocked_opens_in_a_new_tab(browse, school, lms):
    connect(school, lms)
    stock(school)
    page = browse(school)
    course_page = f"{lms.url}/course?{urlencode({'frame': lms.login_address(school, STUDENT)})}"
    probe = {"name": "probe", "value": "1", "domain": "north.localhost", "path": "/", "secure": True}
    page.context.add_cookies([probe | {"sameSite": "None"}])
    devtools = page.context.new_cdp_session(page)
    devtools.send("Network.enable")
    blocking = (
        "enableThirdPartyCookieRestriction",
        "disableThirdPartyCookieMetadata",
        "disableThirdPartyCookieHeuristics",
    )
    devtools.send("Network.setCookieControls", dict.fromkeys(blocking, True))

    with page.expect_request("**/lti/login?*") as framed:
        page.goto(course_page)
    assert "cookie" not in framed.value.all_headers()
    with page.context.expect_page() as opened:
        page.frame_locator("iframe").get_by_role("link", name="Open the tutor in a new tab").click()

    tab = opened.value
    tab.wait_for_url(f"**/courses/{school.course.id}**")
    tab.get_by_role("textbox").first.fill("When is the final exam?")
    tab.keyboard.press("Enter")
    expect(tab.get_by_text("14 December").first).to_be_visible()
    assert roles_of(Member.objects.get(email=STUDENT.email)) == {"Pottery 101": "learner"}


def test_a_member_signs_in_once_to_connect_their_account(browse, school, lms):
    connect(school, lms)
    school.learner.set_password(PASSWORD)
    school.learner.save()
    page = browse(school, viewport=PHONE)
    page.goto(lms.login_address(school, Person("u-9", [LEARNER], "L. Brandt", school.learner.email)))
    expect(page.get_by_role("heading", name="Which account?")).to_be_visible()
    page.get_by_role("link", name="Sign in to connect it").click()
    page.get_by_label("Email").fill(school.learner.email)
    page.get_by_label("Password").fill(PASSWORD)
    page.keyboard.press("Enter")
    page.get_by_role("button", name="Connect this account").click()
    page.wait_for_url(f"**/courses/{school.course.id}**")
    assert school.learner.lms_identities.count() == 1
