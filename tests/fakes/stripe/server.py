"""Serves the API and a Checkout page, and sends signed webhooks when told to."""

import json
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import urlsplit

import httpx
import stripe

from tests.fakes.stripe import api
from tests.fakes.stripe.parameters import Refusal
from tests.fakes.stripe.state import State

KEY = "sk_test_fake"
WEBHOOK_SECRET = "whsec_fake"
CHECKOUT_PAGE = '<!doctype html><title>Checkout</title><form method="post"><button>Pay ${:.2f}</button></form>'


def signature_of(body):
    return stripe.WebhookSignature.generate_signature_header(body, WEBHOOK_SECRET)


class FakeStripe(State):
    def __init__(self, url, webhook_url, http):
        super().__init__()
        self.url, self.webhook_url, self.http = url, webhook_url, http
        self.lock = threading.Lock()
        self.requests = []
        self.versions = set()
        self.is_down = False
        # Called between reading the state and sending the reply, to let a test slip something in.
        self.before_reply = lambda path: None

    def post(self, body, signature=None):
        headers = {"Stripe-Signature": signature or signature_of(body)}
        return self.http.post(self.webhook_url, content=body, headers=headers)

    def send(self, event):
        return self.post(json.dumps(event))

    def take_events(self):
        events, self.events = self.events, []
        return events

    def deliver(self):
        for event in self.take_events():
            self.send(event).raise_for_status()

    def session_at(self, url):
        return self.get("checkout.session", url.rpartition("/")[2])


class Handler(BaseHTTPRequestHandler):
    def handle_any(self):
        fake, address = self.server.fake, urlsplit(self.path)
        body = self.rfile.read(int(self.headers.get("Content-Length", 0))).decode()
        if address.path.startswith("/pay/"):
            return self.checkout_page(fake, fake.session_at(address.path))
        try:
            with fake.lock:
                status, reply = 200, json.dumps(self.call_api(fake, address.path, body or address.query))
        except Refusal as refusal:
            error = {"type": "invalid_request_error", "message": str(refusal), "code": refusal.code}
            status, reply = refusal.status, json.dumps({"error": error})
        fake.before_reply(address.path)
        return self.reply(status, reply, {"Content-Type": "application/json", "Stripe-Should-Retry": "false"})

    do_GET = do_POST = do_DELETE = handle_any

    def call_api(self, fake, path, encoded):
        fake.requests.append((self.command, path))
        fake.versions.add(self.headers["Stripe-Version"])
        if self.headers["Authorization"] != f"Bearer {KEY}":
            raise Refusal("Invalid API Key provided", status=401)
        if fake.is_down:
            raise Refusal("Something went wrong on Stripe's end.", status=500)
        return api.answer(fake, self.command, path, encoded)

    def checkout_page(self, fake, session):
        if self.command == "GET":
            return self.reply(200, CHECKOUT_PAGE.format(session["amount_total"] / 100), {"Content-Type": "text/html"})
        fake.pay(session)
        fake.deliver()
        return self.reply(303, "", {"Location": session["success_url"]})

    def reply(self, status, text, headers):
        self.send_response(status)
        for name, value in (headers | {"Content-Length": len(text.encode())}).items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(text.encode())

    def log_message(self, *arguments):
        pass


class Server(ThreadingHTTPServer):
    def __init__(self):
        super().__init__(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self.server_port}"
        self.http = httpx.Client(timeout=60, trust_env=False)
        threading.Thread(target=self.serve_forever, daemon=True).start()
