"""The limits on what an organization keeps, for the code that adds members, courses and documents."""

from collections.abc import Callable

from django.utils.translation import gettext as _

from accounts.models import Member, Role
from billing.models import Account
from billing.terms import Terms, account_of, current_terms
from tenants.context import current_organization
from tenants.locks import wait_for_turn
from tenants.problems import Conflict, Problem

INSTRUCTORS_ALWAYS_ALLOWED = 25


class Lapsed(Problem):
    status = 402
    code = "plan_ended"


class LimitReached(Problem):
    status = 429
    code = "quota_exceeded"


def require_active() -> Terms:
    """Refuses to add to a lapsed organization. Reading, exporting, restricting and deleting need no check."""
    terms = current_terms()
    if terms.is_lapsed:
        raise Lapsed(_("Your organization's plan has ended, so nothing can be asked or added. An owner can renew it."))
    return terms


def member_count(role: Role) -> int:
    return Member.objects.filter(role=role, is_active=True).count()


def check_learners(adding: int = 1) -> None:
    """Call in the transaction that adds or reactivates them, before it does."""
    if (limit := require_active().learners) is not None and not has_room(Role.LEARNER, adding, limit):
        message = _("Your organization's limit on learners is %d. Deactivate some, or ask an owner for more.")
        raise LimitReached(message % limit)


def check_instructors(adding: int = 1) -> None:
    """They do not count as learners, so without a bound of their own everybody could be made one."""
    if (learners := current_terms().learners) is not None:
        limit = max(learners, INSTRUCTORS_ALWAYS_ALLOWED)
        if not has_room(Role.INSTRUCTOR, adding, limit):
            message = _("Your organization's limit on instructors is %d. Deactivate some, or ask an owner for more.")
            raise LimitReached(message % limit)


def has_room(role: Role, adding: int, limit: int) -> bool:
    if adding <= 0:
        return True
    wait_for_turn("members", current_organization().id)
    return member_count(role) + adding <= limit


def check_pages(stored: Callable[[], int], adding: int) -> None:
    """Call in the transaction that stores them. `stored` counts the pages kept, less any that these replace."""
    limit = require_active().pages
    if limit is not None and adding > 0:
        wait_for_turn("pages", current_organization().id)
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
