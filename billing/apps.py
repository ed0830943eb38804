from django.apps import AppConfig
from django.core import checks

from billing.checks import half_configured


class BillingConfig(AppConfig):
    name = "billing"

    def ready(self) -> None:
        # These are the checks that `serve` runs at every start.
        checks.register(half_configured, checks.Tags.security)
