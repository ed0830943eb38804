"""The one way to send mail."""

import json

from django.conf import settings
from django.db import transaction
from django.dispatch import Signal

from accounts.encryption import encrypt
from accounts.tasks import deliver_mail
from tenants.context import entered_organization

# Sent with `count`. A receiver may refuse by raising a Problem.
mail_announced = Signal()


def announce_mail(count: int) -> None:
    """Call before sending mail to addresses that someone in the organization chose."""
    if settings.EMAIL_ENABLED and count:
        mail_announced.send(None, count=count)


def send_mail(to: str, subject: str, body: str) -> None:
    """Queue a plain-text message once the transaction commits. Without EMAIL_URL, nothing is sent."""
    if not settings.EMAIL_ENABLED:
        return
    organization = entered_organization()
    sender = organization.name if organization else "Course Tutor"
    message = {"to": to, "sender": one_line(sender), "subject": one_line(subject), "body": body}
    # Encrypted, since the body may hold a link and the broker writes its queue to disk.
    sealed = encrypt(json.dumps(message))
    transaction.on_commit(lambda: deliver_mail.delay(sealed))


def one_line(header: str) -> str:
    return " ".join(header.split())
