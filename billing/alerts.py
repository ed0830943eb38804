"""Warnings to owners that a limit or the end of a trial or a grant is near."""

from datetime import datetime, timedelta
from decimal import Decimal

from django.conf import settings
from django.db.models import Q
from django.utils import timezone
from django.utils.translation import gettext as _

from billing.allowances import with_renewal
from billing.ledger.models import Counter
from billing.models import Account
from billing.notices import day_of, notify
from billing.terms import Standing, Terms, current_terms, subscribed, terms_of
from billing.usage import MonthUsage, this_month
from tenants.chores import schedule

NEARLY = 80
TRIAL_WARNING = timedelta(days=3)
# Time for a school to get an invoice paid.
GRANT_WARNING = timedelta(days=14)


def is_near_limit(terms: Terms, month: Counter) -> bool:
    """A cheap test that errs towards yes: it leaves packs out, and counts calls under way."""
    share = Decimal(NEARLY) / 100
    return month.cost >= terms.budget * share or (
        terms.questions is not None and month.questions >= terms.questions * share
    )


def warn_owners() -> None:
    terms = current_terms()
    usage = this_month(terms)
    questions, cost = usage.questions, usage.cost
    if questions.reserved or cost.reserved:
        # The call that reaches the limit may have begun far from it, and then asks for no warning itself.
        schedule(warn_owners, timezone.now())
    # With the limit in the key, a pack or an upgrade earns new warnings.
    key = f"{terms.month.start.timestamp()} {questions.limit}"
    if questions.has_reached(NEARLY):
        percent = 100 if questions.has_reached(100) else NEARLY
        subject = _("%(percent)d%% of your questions are used") % {"percent": percent}
        text = _("Your organization has used %(used)d of its %(limit)d questions. The tutor stops at that limit.")
        text = with_renewal(text % {"used": questions.used, "limit": questions.limit}, usage.renews_at)
        notify(terms.account, f"questions {percent} {key}", subject, f"{text} {how_to_get_more()}")
    if cost.has_reached(NEARLY):
        subject = _("%(percent)d%% of your spending limit is used") % {"percent": NEARLY}
        text = _("Answers, quizzes and cancelled questions all count towards it. The tutor stops at that limit.")
        notify(terms.account, f"cost {NEARLY} {key} {terms.budget}", subject, f"{text} {how_to_get_more()}")


def warn_of_spent_budget(terms: Terms, usage: MonthUsage) -> None:
    """A call is refused once its worst case does not fit, so the cost itself never quite reaches the limit."""
    text = with_renewal(_("The tutor has stopped answering your organization's questions."), usage.renews_at)
    key = f"cost 100 {terms.month.start.timestamp()} {usage.questions.limit} {terms.budget}"
    notify(terms.account, key, _("Your spending limit is reached"), f"{text} {how_to_get_more()}")


def how_to_get_more() -> str:
    if settings.BILLING_ON:
        return _("You can buy a pack of questions or change your plan under Billing.")
    return _("The operator of this service can raise the limit.")


def warn_of_endings(now: datetime) -> None:
    ending = Account.objects.filter(
        Q(trial_ends_at__range=(now, now + TRIAL_WARNING))
        | Q(granted_until__range=(now.date(), (now + GRANT_WARNING).date()))
    )
    for account in ending.select_related("organization", "plan", "granted_plan"):
        terms = terms_of(account, now)
        if not terms.ends_at or subscribed(account, now):
            continue
        if terms.is_trial and terms.ends_at <= now + TRIAL_WARNING:
            subject = _("Your trial ends soon")
            text = _("Your trial ends on %s. Choose a plan to keep asking questions. Your data stays either way.")
        elif terms.standing == Standing.GRANTED and terms.ends_at <= now + GRANT_WARNING:
            subject = _("Your plan ends soon")
            text = _("Your plan ends on %s. Ask the operator to extend it, or choose one. Your data stays either way.")
        else:
            continue
        notify(account, f"ending {terms.ends_at.timestamp()}", subject, text % day_of(account, terms.ends_at))
