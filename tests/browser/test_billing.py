import re
from types import SimpleNamespace

from playwright.sync_api import expect

from accounts.roles import first_owner
from billing.models import Pack, Plan
from tenants.context import enter
from tenants.models import Organization
from tests.billing.test_operators import EMAIL, create_operator
from tests.browsing import accessibility_violations
from tests.chat.asking import stock
from tutor.courses.models import Course


def ask(page, question):
    page.get_by_label("Your question").fill(question)
    page.keyboard.press("Enter")


def pay(page, button, amount):
    page.get_by_role("button", name=button).first.click()
    page.get_by_role("button", name=f"Pay {amount}").click()
    expect(page.get_by_role("heading", name="Billing")).to_be_visible()


def test_sign_up_pay_reach_the_limit_buy_a_pack_and_go_on(browse, server, stripe, anthropic, settings, mailoutbox):
    settings.EMAIL_ENABLED = True
    Plan.objects.filter(slug="class").update(monthly_questions=1)
    page = browse(SimpleNamespace(url=server))
    page.goto("/")
    page.get_by_role("link", name="Start a free trial").click()
    page.get_by_label("Name of your school").fill("East School")
    page.get_by_label("Subdomain").fill("east")
    page.get_by_label("Your email").fill("ada@east.example")
    page.get_by_role("button", name="Email me a link").click()
    expect(page.get_by_role("heading", name="Check your email")).to_be_visible()
    page.goto(re.search(r"http\S+", mailoutbox[0].body)[0])
    page.get_by_role("button", name="Create it").click()

    page.get_by_role("link", name="Create a course").click()
    page.get_by_label("Title").fill("Pottery")
    page.get_by_role("button", name="Create course").click()
    page.wait_for_url(re.compile(r"/courses/."))
    east = Organization.objects.get(slug="east")
    with enter(east):
        course = Course.objects.get()
        stock(SimpleNamespace(organization=east, course=course, owner=first_owner()))
    page.goto(f"{east.url}/courses")
    page.get_by_role("link", name="Choose a plan").click()
    pay(page, "Pay monthly", "$49.00")
    expect(page.get_by_text("Active", exact=True)).to_be_visible()

    page.goto(f"{east.url}/courses/{course.id}")
    ask(page, "When is the final exam?")
    expect(page.locator("#footnote")).to_contain_text("used all its questions")
    ask(page, "What does wedging do to the clay?")
    expect(page.locator("#problem")).to_contain_text("used all its questions")
    assert len(anthropic.calls) == 1

    page.goto(f"{east.url}/billing")
    pay(page, "Buy 1,000 questions", "$39.00")
    expect(page.get_by_text("You have 1,000 left.")).to_be_visible()
    assert accessibility_violations(page) == []
    page.goto(f"{east.url}/courses/{course.id}")
    ask(page, "What does wedging do to the clay?")
    expect(page.get_by_role("button", name="Helpful", exact=True)).to_be_visible()
    expect(page.locator(".answer")).to_contain_text("Wedging pushes air")

    page.goto(f"{east.url}/usage")
    expect(page.get_by_role("img", name="Questions over time")).to_contain_text("Pottery: 2")
    assert accessibility_violations(page) == []


def test_a_price_typed_with_a_comma_is_not_sold_at_a_hundred_times_as_much(browse, server, stripe):
    page = browse(SimpleNamespace(url=server))
    page.goto("/admin/billing/pack/add/")
    page.locator("[name=username]").fill(EMAIL)
    page.locator("[name=password]").fill(create_operator())
    page.keyboard.press("Enter")
    for name, typed in {"slug": "small", "questions": "2.000", "budget": "$20", "price": "49,50"}.items():
        page.locator(f"[name={name}]").press_sequentially(typed)
    page.keyboard.press("Enter")
    expect(page.get_by_text("with no comma")).to_be_visible()

    page.locator("[name=price]").fill("49.50")
    page.keyboard.press("Enter")
    expect(page.get_by_text("was added successfully")).to_be_visible()
    assert Pack.objects.values_list("questions", "budget").get(slug="small") == (2000, 20)
    assert [price["unit_amount"] for price in stripe.all("price", metadata={"pack": "small"})] == [4950]
