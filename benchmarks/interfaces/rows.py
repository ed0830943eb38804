"""A school with a few of everything, or with many."""

from datetime import timedelta
from decimal import Decimal
from typing import Any

from django.db import connection
from django.utils import timezone

from accounts import audit
from accounts.keys import create_key
from accounts.models import AuditEntry, Member
from benchmarks import insights
from billing.ledger.models import Entry
from billing.models import Account, DailySpend, DailyUsage, Pack, Review
from billing.payments import catalogue, checkout, syncing
from retrieval.copying import twin
from tenants.context import enter
from tenants.models import Organization
from tests.cast import School
from tests.chat.asking import Asker
from tests.documents import add_document, make_zip
from tests.fakes.stripe.server import FakeStripe
from tests.scenarios.belongings import belongings_of
from tutor.chat.models import Conversation, Message
from tutor.courses.access import instructor_seat_in
from tutor.courses.courses import create_course
from tutor.courses.groups import create_group
from tutor.courses.models import Enrolment
from tutor.evaluation.golden import add_golden_question
from tutor.insights.counting import count_waiting
from tutor.insights.grouping import group_waiting
from tutor.insights.models import Gap
from tutor.integrations.models import Platform
from tutor.people.invitations import invite
from tutor.people.rosters import Person
from tutor.practice.models import Card, Item, Round, Step

MESSAGES = 20_000
EACH = {"small": 2, "large": 60}
# Of what is cheap to make, this many times more: well past the hundred rows that Django deletes at a time.
MANY = 10


def furnish(school: School, size: str, stripe: FakeStripe) -> dict[str, Any]:
    """Returns the ids that calls name. Whatever has such an id has `EACH` or more rows hanging on it."""
    values, count = belongings_of(school), EACH[size]
    values |= materials(school, count, values)
    values |= history(school, count, values)
    people(school, count, values)
    books(school, count)
    payments(school, count, stripe)
    if size == "large":
        insights.fill(school, MESSAGES)
    while count_waiting(school.course.id) or group_waiting(school.course):
        pass
    connection.cursor().execute("ANALYZE")
    return values


def materials(school: School, count: int, values: dict[str, Any]) -> dict[str, Any]:
    """Each shelf is cited and then replaced, so that its citation has to be looked for again."""
    seat, ask = instructor_seat_in(school.instructor, school.course.id), Asker(school)
    shelves = {f"shelf-{n}.md": f"Shelf {n} holds the pots that are called batch {n}." for n in range(count)}
    archive = add_document(school, "shelves.zip", make_zip(shelves), doc_id="shelves")
    for number in range(count):
        create_group(seat, f"Group {number}")
        add_golden_question(seat, f"Who won match {number}?", kind="not-covered")
        add_document(school, f"group-{number}.md", f"Bench {number} is wiped daily.", groups=[values["group_id"]])
        ask(f"Which pots does shelf {number} hold?", conversation_id=values["conversation_id"])
    revised = {name: f"Revised. {text}" for name, text in shelves.items()}
    archive = add_document(school, "shelves.zip", make_zip(revised), doc_id=archive.doc_id)
    cones = add_document(school, "cones.md", "A small pyramid that bends with heat work is called a witness cone.")
    return {"archive": archive, "source": cones}


def history(school: School, count: int, values: dict[str, Any]) -> dict[str, Any]:
    learner, course, ask = school.learner, school.course, Asker(school)
    for number in range(count):
        other = create_course(f"Course {number}", by=school.instructor)
        Enrolment.objects.create(course=other, member=learner)
        Conversation.objects.create(course=other, member=learner, title=f"Elsewhere {number}")
        ask.api.post(f"/api/v1/messages/{ask('Where does a zebra sleep?')['message_id']}/ask-instructor")
    ask("Who sells the cheapest bicycle?")
    said = {"course": course, "question": "Why?", "answer": "Because.", "outcome": "answered", "progress": "complete"}
    earlier = timezone.now() - timedelta(days=1)
    Message.objects.bulk_create(
        Message(conversation_id=values["conversation_id"], created_at=earlier, **said) for _ in range(count * MANY)
    )
    rounds = (Round(course=course, member=learner, mode="quiz", created_at=earlier) for _ in range(count * MANY))
    Step.objects.bulk_create(
        Step(round=each, position=1, item_id=values["item_id"]) for each in Round.objects.bulk_create(rounds)
    )
    item = Item.objects.get(id=values["item_id"])
    items = Item.objects.bulk_create(twin(item, fingerprint=str(number)) for number in range(count * MANY))
    Card.objects.bulk_create(Card(member=learner, item=each, known=False) for each in items)
    group_waiting(course)
    return {"other_gap_id": Gap.objects.get(asks__message=ask.last["message_id"]).id}


def people(school: School, count: int, values: dict[str, Any]) -> None:
    seat = instructor_seat_in(school.instructor, school.course.id)
    invite(seat, [Person(f"invited-{number}@north.example") for number in range(count)], "learner")
    platform = Platform.objects.get(id=values["platform_id"])
    for number in range(count):
        create_key(school.learner, f"Key {number}")
        school.course.removals.create(member=Member.objects.create(name=f"Former {number}"), role="learner")
    for number in range(count * MANY):
        platform.courses.create(context_id=number, title=f"LMS course {number}")
        platform.identities.create(subject_digest=number, member=Member.objects.create(name=f"From the LMS {number}"))


def books(school: School, count: int) -> None:
    """The ledger and the audit log and, for the operator's pages, other organizations. Those have no schemas."""
    call = {"group_id": school.course.id, "course_id": school.course.id, "member_id": school.learner.id}
    moments = [timezone.now() - timedelta(minutes=5 * number) for number in range(count**2 * 5)]
    Entry.objects.bulk_create(Entry(**call, is_question=True, outcome="settled", created_at=at) for at in moments)
    AuditEntry.objects.bulk_create(
        audit.entry("member.signed_in", by=school.learner, target=school.learner) for _ in moments
    )
    with enter(None):
        names = [f"beside_{school.organization.slug}_{number}" for number in range(count)]
        others = Organization.objects.bulk_create(Organization(slug=n, name=n, schema_name=n) for n in names)
        accounts = Account.objects.bulk_create(Account(organization=each) for each in others)
        DailyUsage.objects.bulk_create(
            DailyUsage(account=each, day=timezone.localdate(), cost=Decimal(1)) for each in accounts
        )
        Review.objects.bulk_create(Review(account=each, key="refund", text="A refund.") for each in accounts)
        days = (timezone.localdate() - timedelta(days=number) for number in range(count))
        DailySpend.objects.bulk_create((DailySpend(day=day) for day in days), ignore_conflicts=True)


def payments(school: School, count: int, stripe: FakeStripe) -> None:
    """Packs, every other one partly refunded."""
    catalogue.publish()
    for number in range(count):
        charge = stripe.pay(stripe.session_at(checkout.buy_pack(Pack.objects.get(), by=school.owner)))
        if number % 2:
            stripe.refund(charge, 100)
    syncing.sync(school.organization)
