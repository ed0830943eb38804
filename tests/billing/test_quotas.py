from datetime import UTC, datetime, timedelta
from decimal import Decimal

import pytest
from django.db import connection
from django.db.models import Sum
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from billing import quotas
from billing.allowances import daily_budget, usual_daily_limit
from billing.ledger.models import Entry, Reservation
from billing.limits import set_by_hand
from billing.models import DailySpend, Plan
from billing.prices import Usage, language_model
from billing.quotas import QuotaExceeded
from billing.terms import TRIAL, current_terms, month_from
from tenants.context import enter
from tenants.models import Organization
from tests.billing.spending import A_CENT, ask, at_once, later, reserve, run_chores, set_account, usage


def try_reserving(school, **options):
    try:
        return reserve(school, **options)
    except QuotaExceeded:
        return None


def test_a_question_is_held_then_charged_or_given_back(school):
    set_by_hand(questions=2)
    first, second = reserve(school), reserve(school)
    assert usage(school)["questions"] == {"limit": 2, "used": 0, "reserved": 2}
    with pytest.raises(QuotaExceeded, match="renews on"):
        reserve(school)

    quotas.settle(first, A_CENT)
    quotas.release(second)

    assert usage(school)["questions"] == {"limit": 2, "used": 1, "reserved": 0}
    assert Entry.objects.count() == 1


def test_a_cancelled_call_costs_money_but_no_question(school):
    quotas.release(reserve(school), A_CENT)

    seen = usage(school)
    assert (seen["questions"]["used"], Decimal(seen["cost"]["used"])) == (0, Decimal("0.01"))


def test_the_calls_of_one_question_share_a_group_and_charge_one_question(school):
    answer = reserve(school)
    quotas.settle(reserve(school, purpose="rewrite", is_question=False, part_of=answer), A_CENT)
    quotas.settle(answer, A_CENT)

    assert set(Entry.objects.values_list("group_id", flat=True)) == {answer.id}
    assert (usage(school)["questions"]["used"], Decimal(usage(school)["cost"]["used"])) == (1, Decimal("0.02"))


def test_a_reservation_ends_once_however_many_try(school):
    reservation = reserve(school)

    at_once(school, lambda number: (quotas.settle if number % 2 else quotas.release)(reservation, A_CENT), 8)

    entry = Entry.objects.get()
    assert usage(school)["questions"] == {"limit": 100_000, "used": int(entry.is_question), "reserved": 0}
    assert DailySpend.objects.get().cost == Decimal("0.01")


def test_racing_questions_take_exactly_the_allowance_and_the_pack(school):
    set_account(school, monthly_questions=12, pack_questions=5)

    held = [one for one in at_once(school, lambda _: try_reserving(school), 40) if one]

    assert (len(held), sum(one.from_pack for one in held)) == (17, 5)


def test_counters_match_the_ledger_after_a_storm_of_calls(school):
    set_account(school, monthly_questions=10, pack_questions=8)

    def call(number):
        if held := try_reserving(school, is_question=number % 5 > 0):
            (quotas.settle if number % 2 else quotas.release)(held, Usage(number, number) if number % 8 else None)

    at_once(school, call, 60)

    seen, cost = usage(school), Entry.objects.aggregate(total=Sum("cost"))["total"]
    assert seen["questions"] == {"limit": 18, "used": Entry.objects.filter(is_question=True).count(), "reserved": 0}
    assert Decimal(seen["cost"]["used"]) == DailySpend.objects.get().cost == cost


def test_an_abandoned_reservation_expires_by_itself_and_a_late_end_changes_nothing(school):
    abandoned = reserve(school, timeout=5)
    run_chores(0)
    assert Reservation.objects.exists()

    with later(seconds=21):
        run_chores()
    quotas.settle(abandoned, A_CENT)

    assert quotas.allowance(school.instructor, school.course.id).taken == 0
    assert Entry.objects.values_list("outcome", "cost", "is_estimate").get() == ("expired", Decimal("0.05"), True)


def test_an_expired_reservation_makes_room_even_if_no_worker_runs(school):
    set_by_hand(questions=1)
    reserve(school, timeout=5)

    with later(seconds=21):
        ask(school)

    assert usage(school)["questions"] == {"limit": 1, "used": 1, "reserved": 0}


def test_the_allowance_renews_and_a_pack_carries_over(school):
    set_account(school, monthly_questions=2, pack_questions=3)
    ask(school, 3)
    quotas.release(reserve(school))
    assert usage(school)["questions"] == {"limit": 5, "used": 3, "reserved": 0}

    with later(days=31):
        assert usage(school)["questions"] == {"limit": 4, "used": 0, "reserved": 0}
        ask(school, 4)
        assert not try_reserving(school)


def test_a_question_that_ends_next_month_counts_in_the_month_it_began(school):
    held = reserve(school, timeout=timedelta(days=40).total_seconds())

    with later(days=31):
        quotas.settle(held, A_CENT)
        assert usage(school)["questions"]["used"] == 0
    assert usage(school)["questions"]["used"] == 1


def test_a_lowered_limit_takes_nothing_from_a_pack(school):
    ask(school, 4)
    set_account(school, monthly_questions=1, pack_questions=2)

    assert quotas.allowance(school.instructor, school.course.id).left == 2
    ask(school, 2)
    assert not try_reserving(school)


def test_one_learner_cannot_drain_the_class(school):
    set_by_hand(questions=100)
    ask(school, 10, school.learner)

    with pytest.raises(QuotaExceeded, match="for today") as refusal:
        reserve(school, school.learner)
    assert 0 < refusal.value.retry_after <= 24 * 3600
    ask(school, 1, school.assistant)
    with later(days=1):
        ask(school, 1, school.learner)


def test_on_no_plan_can_a_learner_who_asks_every_day_take_all_of_it(school):
    for plan in Plan.objects.all():
        set_account(school, granted_plan=plan, granted_until=timezone.now().date() + timedelta(days=1))
        terms, days = current_terms(), TRIAL.days + 1 if plan.slug == "trial" else 32
        questions = usual_daily_limit(terms)

        assert days * questions <= plan.monthly_questions * 0.75
        assert days * daily_budget(terms, questions) <= plan.monthly_budget * Decimal("0.75")


def test_one_learner_cannot_drain_the_budget_by_cancelling(school):
    set_account(school, monthly_budget=1)
    for _ in range(3):
        quotas.release(reserve(school, school.learner), A_CENT)

    with pytest.raises(QuotaExceeded, match="your share"):
        reserve(school, school.learner)
    ask(school, 1, school.assistant)


def test_a_learner_sees_what_is_left_until_the_school_s_midnight(school):
    Organization.objects.filter(slug="north").update(time_zone="Asia/Tokyo")
    school.api(school.owner).put("/api/v1/usage/limits/learners", {"questions": 3})
    with enter(Organization.objects.get(slug="north")):
        ask(school, 1, school.learner)

    left = school.api(school.learner).get(f"/api/v1/courses/{school.course.id}/allowance").json()

    assert (left["scope"], left["limit"], left["left"]) == ("learner", 3, 2)
    assert left["renews_at"].endswith("T00:00:00+09:00")


def test_a_course_limit_binds_that_course_alone_until_it_is_lifted(school):
    address = f"/usage/limits/courses/{school.course.id}"
    school.client(school.owner).post(address, {"questions": "1"})
    ask(school)

    with pytest.raises(QuotaExceeded, match="This course"):
        reserve(school)
    assert quotas.allowance(school.instructor, None).left == 99_999
    school.client(school.owner).post(address, {"questions": ""})
    ask(school)


def test_racing_calls_that_are_no_questions_stay_within_the_budget(school):
    set_account(school, monthly_budget=Decimal("0.27"))

    held = at_once(school, lambda _: try_reserving(school, purpose="quiz", is_question=False), 20)

    assert sum(map(bool, held)) == 5
    with pytest.raises(QuotaExceeded, match="Try again shortly"):
        reserve(school)


def test_a_pack_brings_its_own_budget(school):
    set_account(school, monthly_budget=0)
    assert not try_reserving(school)

    set_account(school, pack_questions=10, pack_budget=Decimal("0.1"))

    assert [bool(try_reserving(school)) for _ in range(3)] == [True, True, False]


def test_a_pack_s_budget_is_spent_once_and_not_again_each_month(school):
    set_account(school, monthly_budget=Decimal("0.02"), pack_questions=10, pack_budget=Decimal("0.03"))

    def quizzes_until_refused():
        number = 0
        while held := try_reserving(school, purpose="quiz", is_question=False, worst_case=Decimal("0.02")):
            quotas.settle(held, A_CENT)
            number += 1
        return number

    assert quizzes_until_refused() == 4
    assert Decimal(usage(school)["cost"]["limit"]) == Decimal("0.05")
    with later(days=31):
        assert Decimal(usage(school)["cost"]["limit"]) == Decimal("0.03")
        assert quizzes_until_refused() == 2


def test_the_daily_cap_covers_all_organizations_but_not_a_free_model(school, other_school, settings):
    settings.TUTOR_DAILY_BUDGET = Decimal("0.08")
    held = reserve(school)

    with enter(other_school.organization):
        with pytest.raises(QuotaExceeded, match="This service"):
            reserve(other_school)
        reserve(other_school, model=language_model("local"), worst_case=Decimal(0))
    quotas.settle(held, A_CENT)
    with enter(other_school.organization):
        reserve(other_school)


def test_owners_are_mailed_once_at_80_and_once_at_100_percent(school, settings, mailoutbox):
    settings.EMAIL_ENABLED = True
    set_by_hand(questions=10)
    mailed = []
    for _ in range(10):
        ask(school)
        run_chores()
        mailed.append(len(mailoutbox))

    assert mailed == [0, 0, 0, 0, 0, 0, 0, 1, 1, 2]
    assert [mail.subject for mail in mailoutbox] == [f"{n}% of your questions are used" for n in (80, 100)]
    assert mailoutbox[0].to == [school.owner.email]
    assert f"{school.url}/usage" in mailoutbox[0].body


def test_owners_are_mailed_at_100_percent_when_the_first_question_ends_last(school, settings, mailoutbox):
    settings.EMAIL_ENABLED = True
    set_by_hand(questions=5)
    slow = reserve(school)
    ask(school, 4)
    with later(seconds=11):
        run_chores(0)

    quotas.settle(slow, A_CENT)
    with later(seconds=22):
        run_chores()

    assert [mail.subject for mail in mailoutbox] == [f"{n}% of your questions are used" for n in (80, 100)]


def test_owners_are_mailed_when_the_budget_stops_the_tutor(school, settings, mailoutbox):
    settings.EMAIL_ENABLED = True
    set_account(school, monthly_budget=Decimal("0.2"))
    ask(school, 16)
    run_chores()

    assert not try_reserving(school)
    assert not try_reserving(school)
    run_chores()

    assert [mail.subject for mail in mailoutbox] == [
        "80% of your spending limit is used",
        "Your spending limit is reached",
    ]

    set_account(school, monthly_budget=Decimal("0.25"))
    ask(school, 4)
    run_chores()
    assert [mail.subject for mail in mailoutbox[2:]] == ["80% of your spending limit is used"]


def test_a_reservation_never_reads_the_ledger(school):
    ask(school)

    with CaptureQueriesContext(connection) as queries:
        reserve(school)

    assert sum(query["sql"] not in ("BEGIN", "COMMIT") for query in queries) <= 7
    assert not any("ledger_entry" in query["sql"] for query in queries)


@pytest.mark.parametrize(
    ("now", "start", "end"),
    [((2, 27), (1, 31), (2, 28)), ((2, 28), (2, 28), (3, 31)), ((3, 30), (2, 28), (3, 31)), ((5, 1), (4, 30), (5, 31))],
)
def test_months_from_the_31st_neither_drift_nor_leave_gaps(now, start, end):
    def day(month_and_day):
        return datetime(2027, *month_and_day, tzinfo=UTC)

    month = month_from(day((1, 31)), day(now))

    assert (month.start, month.end) == (day(start), day(end))
