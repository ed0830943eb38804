"""How much is left of each limit, and when it renews."""

from dataclasses import dataclass
from datetime import datetime, timedelta
from decimal import Decimal
from typing import TypeVar
from uuid import UUID

from django.db.models import QuerySet
from django.utils import formats, timezone
from django.utils.translation import gettext as _

from accounts import audit
from accounts.models import Member, Role
from billing.counters import EACH_LEARNER, ORGANIZATION, course_scope, member_scope
from billing.ledger.models import Cap, Counter
from billing.terms import Standing, Terms
from tenants.prepared import prepared

Amount = TypeVar("Amount", int, Decimal)

# A learner who takes this much of the month's allowance every day still leaves over a third of it to the others.
DAILY_SHARE = Decimal("0.02")
FEWEST_A_DAY, MOST_A_DAY = 10, 100


@dataclass(frozen=True)
class Allowance:
    """`scope` is "organization", "course" or "learner". A limit of None is no limit; a trial does not renew."""

    scope: str
    limit: int | None
    taken: int
    renews_at: datetime | None

    @property
    def left(self) -> int | None:
        return None if self.limit is None else max(0, self.limit - self.taken)

    @property
    def is_overdrawn(self) -> bool:
        return self.limit is not None and self.taken > self.limit

    @property
    def refusal(self) -> str:
        """What to tell someone who has reached it."""
        reasons = {
            "learner": _("You have used all your questions for today."),
            "course": _("This course has used all its questions for the month. An owner can raise its limit."),
            "organization": _("Your organization has used all its questions. An owner can arrange for more."),
        }
        return with_renewal(reasons[self.scope], self.renews_at)


def with_renewal(reason: str, renews_at: datetime | None) -> str:
    if not renews_at:
        return reason
    when = formats.date_format(timezone.localtime(renews_at), "j F, H:i T")
    return _("%(reason)s The allowance renews on %(when)s.") % {"reason": reason, "when": when}


def renewal(terms: Terms) -> datetime | None:
    ends_first = terms.ends_at and terms.ends_at <= terms.month.end and terms.standing != Standing.GRACE
    return None if terms.is_lapsed or ends_first else terms.month.end


def day_start(now: datetime) -> datetime:
    """Midnight in the organization's time zone."""
    return timezone.localtime(now).replace(hour=0, minute=0, second=0, microsecond=0)


def usual_daily_limit(terms: Terms) -> int:
    """Within bounds that leave room for a day's study."""
    share = MOST_A_DAY if terms.questions is None else int(terms.questions * DAILY_SHARE)
    return min(MOST_A_DAY, max(FEWEST_A_DAY, share))


def daily_budget(terms: Terms, daily_limit: int) -> Decimal:
    """What one learner's calls may cost in a day. Cancelled answers and quizzes use no question, but do use this."""
    share = Decimal(daily_limit) / terms.questions if terms.questions else Decimal(0)
    return terms.budget * max(share, DAILY_SHARE)


@prepared
def caps_of(*scopes: str) -> QuerySet[Cap, tuple[str, int]]:
    return Cap.objects.filter(scope__in=scopes).values_list("scope", "questions")


def caps_for(course_id: UUID | None) -> dict[str, int]:
    return dict(caps_of(EACH_LEARNER, course_scope(course_id)))


def set_cap(scope: str, questions: int | None, *, by: Member) -> None:
    """With None, a course has no limit of its own, and learners have the usual one."""
    if questions is None:
        Cap.objects.filter(scope=scope).delete()
    else:
        Cap.objects.update_or_create(scope=scope, defaults={"questions": questions})
    audit.record("limit.changed", by=by, scope=scope, questions=questions)


def own_allowances(
    terms: Terms, caps: dict[str, int], taken: dict[str, int], member: Member | None, course_id: UUID | None
) -> list[Allowance]:
    """The limits inside the organization that apply to this member in this course."""
    course = course_scope(course_id)
    allowances = [Allowance("course", caps.get(course), taken.get(course, 0), renewal(terms))]
    if member and member.role == Role.LEARNER:
        limit = caps.get(EACH_LEARNER, usual_daily_limit(terms))
        tomorrow = day_start(timezone.now()) + timedelta(days=1)
        allowances.append(Allowance("learner", limit, taken.get(member_scope(member.id), 0), tomorrow))
    return allowances


def packs_left(terms: Terms, packs: Counter) -> int:
    """Zero, too, when a pack was refunded after it was used."""
    return max(0, terms.account.pack_questions - packs.questions)


def with_packs(limit: Amount, taken: Amount, from_packs: Amount, left_in_packs: Amount) -> Amount:
    """A monthly limit, plus what packs have given this month and can still give."""
    if left_in_packs > 0:
        # After a downgrade the month may be past its limit. That takes nothing from a pack.
        limit = max(limit, taken - from_packs) + left_in_packs
    return limit + from_packs


def organization_allowance(terms: Terms, month: Counter, packs: Counter) -> Allowance:
    limit = terms.questions
    if limit is not None and not terms.is_lapsed:
        limit = with_packs(limit, month.questions, month.from_packs, packs_left(terms, packs))
    return Allowance(ORGANIZATION, limit, month.questions, renewal(terms))


def budget(terms: Terms, month: Counter, packs: Counter) -> Decimal:
    if terms.is_lapsed:
        return Decimal(0)
    return with_packs(terms.budget, month.cost, month.pack_cost, terms.account.pack_budget - packs.cost)
