"""The services that the product talks to, as fakes on loopback."""

import os
from contextlib import ExitStack
from dataclasses import dataclass
from ipaddress import ip_network

from django.test import override_settings
from oidc_provider_mock import run_server_in_thread

from tests.fakes.anthropic import FakeAnthropic
from tests.fakes.lms import Lms, running
from tests.fakes.stripe.server import KEY, WEBHOOK_SECRET, FakeStripe, Server


@dataclass(frozen=True)
class Fakes:
    anthropic: FakeAnthropic
    stripe: FakeStripe
    lms: Lms
    provider: str  # The issuer of an OpenID provider.


def start_fakes(stack: ExitStack) -> Fakes:
    payments = stack.enter_context(Server())
    stack.callback(payments.shutdown)
    payments.fake = FakeStripe(payments.url, "", payments.http)
    billing = {"SECRET_KEY": KEY, "WEBHOOK_SECRET": WEBHOOK_SECRET, "API_BASE": payments.url}
    chosen = {f"TUTOR_STRIPE_{name}": value for name, value in billing.items()}
    stack.enter_context(override_settings(**chosen, BILLING_ON=True, OUTBOUND_NETWORKS=[ip_network("127.0.0.1")]))
    os.environ["AUTHLIB_INSECURE_TRANSPORT"] = "1"
    return Fakes(
        anthropic=stack.enter_context(FakeAnthropic().running()),
        stripe=payments.fake,
        lms=stack.enter_context(running()),
        provider=f"http://127.0.0.1:{stack.enter_context(run_server_in_thread()).server_port}",
    )
