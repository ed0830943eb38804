"""The objects in a Stripe account, and what customers, banks and time do to them. Each change records its events."""

import copy
import itertools
import time
from collections import defaultdict
from datetime import UTC, datetime

import stripe
from dateutil.relativedelta import relativedelta

from tests.fakes.stripe.parameters import Refusal


def one_period_after(start, price):
    interval = {f"{price['recurring']['interval']}s": 1}
    return int((datetime.fromtimestamp(start, UTC) + relativedelta(**interval)).timestamp())


class State:
    def __init__(self):
        self.objects = defaultdict(dict)
        self.events = []
        self.numbers = itertools.count(1)
        self.now = int(time.time())

    def add(self, kind, prefix, **fields):
        made = {"id": f"{prefix}_{next(self.numbers):06}", "object": kind, "created": self.now, "metadata": {}} | fields
        self.objects[kind][made["id"]] = made
        return made

    def get(self, kind, identifier):
        if identifier not in self.objects[kind]:
            raise Refusal(f"No such {kind}: '{identifier}'", status=404, code="resource_missing")
        return self.objects[kind][identifier]

    def all(self, kind, **wanted):
        """Newest first, as Stripe lists them."""
        return [found for found in reversed(self.objects[kind].values()) if wanted.items() <= found.items()]

    def emit(self, kind, subject):
        data = {"object": copy.deepcopy(subject)}
        self.events.append(self.add("event", "evt", type=kind, data=data, api_version=stripe.api_version))

    def price(self, plan, interval="month"):
        prices = self.all("price", active=True, metadata={"plan": plan})
        return next(price for price in prices if price["recurring"]["interval"] == interval)

    def charge(self, customer, amount):
        fields = {"customer": customer, "amount": amount, "amount_refunded": 0, "refunded": False, "disputed": False}
        intent = self.add("payment_intent", "pi")["id"]
        return self.add("charge", "ch", payment_intent=intent, status="succeeded", **fields)

    def pay(self, session, payment_status="paid"):
        """The customer finishes Checkout. Returns the subscription, or a pack's charge."""
        if session["status"] != "open":
            raise Refusal("This Checkout session is no longer open.")
        price = self.get("price", session["line_items"][0]["price"])
        session |= {"status": "complete", "payment_status": payment_status}
        if session["mode"] == "subscription":
            bought = self.subscribe(session["customer"], price)
            session["subscription"] = bought["id"]
        else:
            bought = self.charge(session["customer"], price["unit_amount"])
            bought["status"] = "succeeded" if payment_status == "paid" else "pending"
            session["payment_intent"] = bought["payment_intent"]
        self.emit("checkout.session.completed", session)
        return bought

    def subscribe(self, customer, price, status="active", start=None):
        start = start or self.now
        period = {"current_period_start": start, "current_period_end": one_period_after(start, price)}
        item = self.add("subscription_item", "si", price=price, quantity=1, **period)
        fields = {"items": {"object": "list", "data": [item]}, "cancel_at": None, "cancel_at_period_end": False}
        subscription = self.add("subscription", "sub", customer=customer, status="incomplete", **fields)
        self.emit("customer.subscription.created", subscription)
        if status != "incomplete":
            self.invoice(subscription, "subscription_create", paid=True)
            self.update(subscription, status=status)
        return subscription

    def update(self, subscription, **changes):
        subscription |= changes
        self.emit("customer.subscription.updated", subscription)

    def invoice(self, subscription, reason, *, paid):
        charge = self.charge(subscription["customer"], subscription["items"]["data"][0]["price"]["unit_amount"])
        charge["status"] = "succeeded" if paid else "failed"
        parent = {"type": "subscription_details", "subscription_details": {"subscription": subscription["id"]}}
        invoice = self.add("invoice", "in", customer=subscription["customer"], billing_reason=reason, parent=parent)
        self.emit("invoice.paid" if paid else "invoice.payment_failed", invoice)

    def change_price(self, subscription, price):
        subscription["items"]["data"][0]["price"] = price
        self.invoice(subscription, "subscription_update", paid=True)
        self.update(subscription)

    def renew(self, subscription, *, paid=True):
        item = subscription["items"]["data"][0]
        item["current_period_start"] = item["current_period_end"]
        item["current_period_end"] = one_period_after(item["current_period_start"], item["price"])
        self.invoice(subscription, "subscription_cycle", paid=paid)
        self.update(subscription, status="active" if paid else "past_due")

    def cancel_at_period_end(self, subscription):
        """As the Portal does it in flexible billing mode: `cancel_at_period_end` stays false."""
        self.update(subscription, cancel_at=subscription["items"]["data"][0]["current_period_end"])

    def cancel(self, subscription):
        subscription["status"] = "canceled"
        self.emit("customer.subscription.deleted", subscription)
        return subscription

    def refund(self, charge, amount):
        charge["amount_refunded"] += amount
        charge["refunded"] = charge["amount_refunded"] == charge["amount"]
        self.emit("charge.refunded", charge)
        return self.add("refund", "re", charge=charge["id"], amount=amount, status="succeeded")

    def fail_refund(self, refund):
        charge = self.get("charge", refund["charge"])
        charge |= {"amount_refunded": charge["amount_refunded"] - refund["amount"], "refunded": False}
        self.emit("refund.failed", refund | {"status": "failed"})

    def dispute(self, charge, status="needs_response"):
        charge["disputed"] = True
        dispute = self.add("dispute", "du", charge=charge["id"], payment_intent=charge["payment_intent"], status=status)
        self.emit("charge.dispute.created", dispute)
        return dispute

    def close_dispute(self, dispute, status):
        dispute["status"] = status
        self.emit("charge.dispute.closed", dispute)
