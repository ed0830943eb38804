"""Copies from Stripe the packs that a customer has paid for, and what refunds and disputes have taken back."""

from decimal import Decimal

import stripe
from django.utils import timezone
from django.utils.translation import gettext as _

from billing.models import Account, Purchase
from billing.notices import flag_all, notify_all
from billing.payments.client import field, from_cents, moment

PAID = ("paid", "no_payment_required")
# In these states of a dispute, we have the money. An inquiry, whose states begin with "warning", takes none.
MONEY_KEPT = ("won", "warning_closed", "warning_needs_response", "warning_under_review")


def sync_purchases(client: stripe.StripeClient, account: Account) -> None:
    """The caller holds the account's lock."""
    customer = str(account.stripe_customer)
    sessions = client.v1.checkout.sessions.list({"customer": customer, "status": "complete", "limit": 100})
    known = set(account.purchases.values_list("id", flat=True))
    Purchase.objects.bulk_create(
        purchase_of(session, account)
        for session in sessions.auto_paging_iter()
        if session.id not in known and field(session, "metadata", "pack") and session.payment_status in PAID
    )
    sync_charges(client, account)
    purchases = list(account.purchases.all())
    account.pack_questions = sum(round(purchase.questions * purchase.kept_share) for purchase in purchases)
    account.pack_budget = sum((purchase.budget * purchase.kept_share for purchase in purchases), Decimal(0))
    account.save(update_fields=["pack_questions", "pack_budget", "is_disputed"])


def purchase_of(session: stripe.checkout.Session, account: Account) -> Purchase:
    """The session carries the pack's size, so the buyer gets what was offered even if the pack has changed since."""
    return Purchase(
        id=session.id,
        account=account,
        payment_intent=field(session, "payment_intent") or "",
        questions=int(field(session, "metadata", "questions")),
        budget=Decimal(field(session, "metadata", "budget")),
        amount=from_cents(field(session, "amount_total")),
        created_at=moment(field(session, "created")) or timezone.now(),
    )


def sync_charges(client: stripe.StripeClient, account: Account) -> None:
    packs = {purchase.payment_intent: purchase for purchase in account.purchases.exclude(payment_intent="")}
    charges = client.v1.charges.list({"customer": str(account.stripe_customer), "limit": 100}).auto_paging_iter()
    account.is_disputed, reviews, notices = False, {}, []
    # Oldest first, so that the latest subscription payment decides.
    for charge in reversed([charge for charge in charges if charge.status == "succeeded"]):
        disputes = client.v1.disputes.list({"charge": charge.id}).data if field(charge, "disputed") else []
        for dispute in disputes:
            reviews[f"dispute {dispute.id} {dispute.status}"] = f"The charge {charge.id} is disputed: {dispute.status}."
        if charged_back := any(dispute.status not in MONEY_KEPT for dispute in disputes):
            notices.append(f"dispute {charge.id}")
        refunded = field(charge, "amount_refunded") or 0
        purchase = packs.get(field(charge, "payment_intent"))
        if refunded:
            effect = "The pack shrank to match." if purchase else "That does not end its subscription."
            text = f"${from_cents(refunded):.2f} of the charge {charge.id} was refunded. {effect}"
            reviews[f"refund {charge.id} {refunded}"] = text
        if purchase:
            purchase.kept_share = Decimal(0) if charged_back else 1 - Decimal(refunded) / charge.amount
        else:
            account.is_disputed = charged_back
    Purchase.objects.bulk_create(
        packs.values(), update_conflicts=True, unique_fields=["id"], update_fields=["kept_share"]
    )
    flag_all(account, reviews)
    text = _("Your bank has taken a payment back, so what it bought is suspended. Your data is kept.")
    notify_all(account, notices, _("A payment is disputed"), text)
