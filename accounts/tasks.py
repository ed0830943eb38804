import json
from email.utils import formataddr, parseaddr

from celery import shared_task
from django.conf import settings
from django.core.mail import EmailMessage

from accounts.encryption import decrypt


@shared_task(autoretry_for=(OSError,), retry_backoff=10, max_retries=8, acks_late=True)
def deliver_mail(sealed: str) -> None:
    message = json.loads(decrypt(sealed))
    sender = formataddr((message["sender"], parseaddr(settings.DEFAULT_FROM_EMAIL)[1]))
    EmailMessage(message["subject"], message["body"], sender, [message["to"]]).send()
