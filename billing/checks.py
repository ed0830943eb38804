from typing import Any

from django.conf import settings
from django.core import checks


def half_configured(**options: Any) -> list[checks.CheckMessage]:
    if settings.BILLING_ON and not settings.EMAIL_ENABLED:
        fault = (
            "Billing is on but mail is off, so sign-up is closed, and no owner hears of a limit or a failed payment."
        )
        return [checks.Warning(fault, hint="Set EMAIL_URL.", id="billing.W001")]
    if bool(settings.TUTOR_STRIPE_SECRET_KEY) != bool(settings.TUTOR_STRIPE_WEBHOOK_SECRET):
        hint = "Set both TUTOR_STRIPE_SECRET_KEY and TUTOR_STRIPE_WEBHOOK_SECRET."
        return [checks.Warning("Billing is off, since it has only one of its two keys.", hint=hint, id="billing.W002")]
    return []
