"""Self-service sign-up. Until the link in the mail is used, the application exists only in that link."""

import re
from dataclasses import asdict, dataclass
from datetime import timedelta

from django.conf import settings
from django.core import signing
from django.db import transaction
from django.urls import reverse
from django.utils import timezone
from django.utils.translation import gettext as _

from accounts.links import DeadLink, sign_in_link
from accounts.mail import send_mail
from accounts.roles import first_owner
from billing.models import Account
from billing.terms import TRIAL
from tenants.context import enter
from tenants.models import Organization
from tutor.organizations.provisioning import provision

LINK_LIFETIME = timedelta(days=1)


@dataclass(frozen=True)
class Application:
    name: str
    slug: str
    email: str

    @property
    def mailbox(self) -> str:
        """The same for addresses that differ only in case or in a +tag."""
        return re.sub(r"\+[^@]*", "", self.email.lower())

    def has_had_trial(self) -> bool:
        return Account.objects.filter(signed_up_by=self.mailbox).exists()


def is_open() -> bool:
    return settings.BILLING_ON and settings.EMAIL_ENABLED


def token_for(application: Application) -> str:
    return signing.dumps(asdict(application), salt=__name__)


def send_link(application: Application) -> None:
    """The mail leaves the name out: it goes to an address that a stranger typed."""
    link = settings.TUTOR_URL + reverse("signup_confirm", args=[token_for(application)])
    text = _(
        "Open this link within a day to create your organization on Course Tutor:\n\n%s\n\n"
        "If you did not ask for this, ignore it. Nothing has been created."
    )
    send_mail(application.email, _("Confirm your email for Course Tutor"), text % link)


def application_in(token: str) -> Application:
    try:
        application = Application(**signing.loads(token, salt=__name__, max_age=LINK_LIFETIME))
    except signing.BadSignature:
        raise DeadLink from None
    if Organization.objects.filter(slug=application.slug, account__signed_up_by=application.mailbox).exists():
        raise DeadLink
    return application


@transaction.atomic
def start_trial(application: Application) -> str:
    """Returns a link that signs the new owner in. An address has one trial; a later organization starts by paying."""
    organization = provision(application.slug, application.name, application.email)
    ends_at = timezone.now() + (timedelta(0) if application.has_had_trial() else TRIAL)
    trial = {"trial_ends_at": ends_at, "signed_up_by": application.mailbox}
    Account.objects.update_or_create(organization=organization, defaults=trial)
    with enter(organization):
        return sign_in_link(first_owner())
