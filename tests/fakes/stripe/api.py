"""The part of Stripe's REST API that the product uses."""

import re

from stripe import params
from stripe.params import billing_portal, checkout

from tests.fakes.stripe.parameters import Refusal, parse

# Far fewer than Stripe's, so that code which reads only the first page fails here.
PAGE_SIZE = 5
ROUTES = []


def route(method, path, shape):
    def register(handler):
        ROUTES.append((method, re.compile(f"/v1/{path}".replace("ID", "([^/]+)")), shape, handler))
        return handler

    return register


def answer(fake, method, path, encoded):
    for wanted, pattern, shape, handler in ROUTES:
        if wanted == method and (match := pattern.fullmatch(path)):
            given = parse(encoded, shape)
            paging = {name: given.pop(name, None) for name in ("limit", "starting_after")}
            result = handler(fake, *match.groups(), **given)
            return page(result, path, **paging) if isinstance(result, list) else result
    raise Refusal(f"Unrecognized request URL ({method}: {path})", status=404)


def page(found, path, limit, starting_after):
    start = [one["id"] for one in found].index(starting_after) + 1 if starting_after else 0
    end = start + min(limit or 10, PAGE_SIZE)
    return {"object": "list", "url": path, "data": found[start:end], "has_more": end < len(found)}


def add_listing(path, kind, shape):
    route("GET", path, shape)(lambda fake, **wanted: fake.all(kind, **wanted))


def add_updating(path, kind, shape):
    def update(fake, identifier, **changes):
        fake.get(kind, identifier).update(changes)
        return fake.get(kind, identifier)

    route("POST", f"{path}/ID", shape)(update)


add_listing("charges", "charge", params.ChargeListParams)
add_listing("disputes", "dispute", params.DisputeListParams)
add_listing("checkout/sessions", "checkout.session", checkout.SessionListParams)
add_listing("billing_portal/configurations", "billing_portal.configuration", billing_portal.ConfigurationListParams)
add_updating("products", "product", params.ProductUpdateParams)
add_updating("prices", "price", params.PriceUpdateParams)
add_updating("billing_portal/configurations", "billing_portal.configuration", billing_portal.ConfigurationUpdateParams)


@route("GET", "charges/ID", params.ChargeRetrieveParams)
def retrieve_charge(fake, identifier):
    return fake.get("charge", identifier)


@route("POST", "customers", params.CustomerCreateParams)
def create_customer(fake, **given):
    return fake.add("customer", "cus", **given)


@route("GET", "products", params.ProductListParams)
def list_products(fake, ids):
    return [product for product in fake.all("product") if product["id"] in ids]


@route("POST", "products", params.ProductCreateParams)
def create_product(fake, **given):
    if given.get("id") in fake.objects["product"]:
        raise Refusal("Product already exists.", code="resource_already_exists")
    return fake.add("product", "prod", active=True, **given)


@route("GET", "prices", params.PriceListParams)
def list_prices(fake, lookup_keys, **wanted):
    return [price for price in fake.all("price", **wanted) if price["lookup_key"] in lookup_keys]


@route("POST", "prices", params.PriceCreateParams)
def create_price(fake, transfer_lookup_key=False, **given):
    fake.get("product", given["product"])
    for holder in fake.all("price", lookup_key=given["lookup_key"]):
        if not transfer_lookup_key:
            raise Refusal("A price already uses that lookup key.")
        holder["lookup_key"] = None
    return fake.add("price", "price", **{"active": True, "recurring": None} | given)


@route("GET", "subscriptions", params.SubscriptionListParams)
def list_subscriptions(fake, customer, status=None):
    fake.get("customer", customer)
    found = fake.all("subscription", customer=customer)
    return [one for one in found if status in ("all", one["status"]) or (not status and one["status"] != "canceled")]


@route("DELETE", "subscriptions/ID", params.SubscriptionCancelParams)
def cancel_subscription(fake, identifier):
    if fake.get("subscription", identifier)["status"] == "canceled":
        raise Refusal("This subscription is already canceled.")
    return fake.cancel(fake.get("subscription", identifier))


@route("POST", "checkout/sessions", checkout.SessionCreateParams)
def create_session(fake, **given):
    fake.get("customer", given["customer"])
    price = fake.get("price", given["line_items"][0]["price"])
    subscribing = given["mode"] == "subscription"
    if not price["active"] or subscribing != bool(price["recurring"]):
        raise Refusal("This price cannot be used in this mode.")
    if ("invoice_creation" if subscribing else "subscription_data") in given:
        raise Refusal("A parameter does not belong to this mode.")
    unpaid = {"status": "open", "payment_status": "unpaid", "payment_intent": None, "subscription": None}
    session = fake.add("checkout.session", "cs_test", amount_total=price["unit_amount"], **unpaid, **given)
    session["url"] = f"{fake.url}/pay/{session['id']}"
    return session


@route("POST", "checkout/sessions/ID/expire", checkout.SessionExpireParams)
def expire_session(fake, identifier):
    session = fake.get("checkout.session", identifier)
    if session["status"] != "open":
        raise Refusal("Only an open Checkout session can be expired.")
    session["status"] = "expired"
    fake.emit("checkout.session.expired", session)
    return session


@route("POST", "billing_portal/configurations", billing_portal.ConfigurationCreateParams)
def create_configuration(fake, **given):
    return fake.add("billing_portal.configuration", "bpc", active=True, **given)


@route("POST", "billing_portal/sessions", billing_portal.SessionCreateParams)
def create_portal_session(fake, **given):
    fake.get("customer", given["customer"])
    fake.get("billing_portal.configuration", given["configuration"])
    return fake.add("billing_portal.session", "bps", url=f"{fake.url}/portal/{given['customer']}", **given)
