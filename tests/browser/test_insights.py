import zipfile

from playwright.sync_api import expect

from accounts.models import Member
from tests.browsing import accessibility_violations
from tests.chat.asking import Asker, stock
from tests.insights.asking import ANSWER, PARKING


def ask(page, question):
    page.get_by_label("Your question").fill(question)
    page.keyboard.press("Enter")


def test_from_a_refused_question_to_the_tutor_citing_the_instructors_answer(school, browse):
    stock(school)
    course = f"/courses/{school.course.id}"
    learner = browse(school, school.learner)
    learner.goto(course)
    expect(learner.get_by_text("Staff can read your questions, without your name.")).to_be_visible()
    ask(learner, "I am Lena, where can I park my car?")
    expect(learner.locator(".turn")).to_contain_text("I don't have that information.")

    staff = browse(school, school.instructor)
    staff.goto(course)
    staff.get_by_role("link", name="Inbox").click()
    staff.get_by_role("link", name="Answer", exact=True).click()
    expect(staff.get_by_role("main")).not_to_contain_text("Lena")
    question = staff.get_by_label("Question, as the class will see it")
    expect(question).to_have_value("I am [name], where can I park my car?")
    question.fill("Where can I park?")
    staff.get_by_label("Your answer").fill(ANSWER)
    staff.get_by_role("button", name="Publish answer").click()
    expect(staff.get_by_text("Nothing is waiting for you")).to_be_visible()
    staff.goto(f"{course}/report-card/questions")
    expect(staff.get_by_role("main")).to_contain_text("Where can I park?")

    learner.goto(course)
    learner.get_by_role("link", name="Your instructor has answered a question of yours").click()
    expect(learner.locator(".said")).to_have_text(ANSWER)
    assert accessibility_violations(learner) == []
    learner.get_by_role("link", name="Ask the tutor").click()
    expect(learner.get_by_text("Your instructor has answered")).to_have_count(0)
    ask(learner, PARKING[1])
    expect(learner.get_by_role("button", name="Helpful", exact=True)).to_be_visible()
    learner.get_by_role("link", name="Source 1").click()
    expect(learner.get_by_role("dialog").locator("mark")).to_contain_text("Park your car in lot C")


def test_a_learner_downloads_their_data_and_deletes_their_account(school, browse):
    Asker(school)(PARKING[0])
    page = browse(school, school.learner)
    page.on("dialog", lambda dialog: dialog.accept())
    page.goto(f"/courses/{school.course.id}")
    page.get_by_role("link", name="Who can read what").click()
    with page.expect_download() as download:
        page.get_by_role("button", name="Download my data").click()
    assert PARKING[0] in zipfile.ZipFile(download.value.path()).read("conversations.txt").decode()

    page.get_by_role("button", name="Delete my account").click()
    expect(page.get_by_text("Your account has been deleted")).to_be_visible()
    assert not Member.objects.filter(id=school.learner.id).exists()
