"""The limits on what an organization keeps, for the code that adds members, courses and documents."""

from collections.abc import Callable

from django.utils.translation import gettext as _

from accounts.models import Member, Role
from billing.locks import lock
from billing.models import Account
from billing.terms import Terms, account_of, current_terms
from tenants.context import current_organization
from tenants.problems import Conflict, Problem


class Lapsed(Problem):
    status = 402
    code = "plan_ended"


class LimitReached(Problem):
    status = 429
    code = "quota_exceeded"


def require_active() -> Terms:
    """Refuses to add to or change a lapsed organization. Reading, exporting and deleting need no check."""
    terms = current_terms()
    if terms.is_lapsed:
        raise Lapsed(_("Your organization's plan has ended, so it is read-only. An owner can renew it under Billing."))
    return terms


def learner_count() -> int:
    return Member.objects.filter(role=Role.LEARNER, is_active=True).count()


def check_learners(adding: int = 1) -> None:
    """Call in the transaction that adds or reactivates them, before it does."""
    limit = require_active().learners
    if limit is not None and adding > 0:
        lock("learners", current_organization().id)
        if learner_count() + adding > limit:
            message = _(
                "Your organization's limit on learners is %(limit)d. Deactivate some, or ask an owner for more."
            )
            raise LimitReached(message % {"limit": limit})


def check_pages(stored: Callable[[], int], adding: int) -> None:
    """Call in the transaction that stores them. `stored` counts the pages kept, less any that these replace."""
    limit = require_active().pages
    if limit is not None and adding > 0:
        lock("pages", current_organization().id)
        if (kept := stored()) + adding > limit:
            message = _(
                "Your organization stores %(kept)d of the %(limit)d pages it may, so this does not fit. "
                "Delete a document, or ask an owner for more."
            )
            raise LimitReached(message % {"kept": kept, "limit": limit})


def set_by_hand(*, questions: int | None = None, stripe_customer: str | None = None) -> None:
    """Give the current organization a monthly limit, whatever its plan, or tie it to a customer at Stripe."""
    account = account_of(current_organization())
    if questions is not None:
        account.monthly_questions = questions
    if stripe_customer:
        if Account.objects.filter(stripe_customer=stripe_customer).exclude(pk=account.pk).exists():
            raise Conflict(_("Another organization already has the Stripe customer %s.") % stripe_customer)
        account.stripe_customer = stripe_customer
    account.clean_fields()
    account.save(update_fields=["monthly_questions", "stripe_customer"])
