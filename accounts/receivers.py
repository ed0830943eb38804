"""Puts what Django and allauth do to an account into the audit log."""

from typing import Any

from allauth.account.signals import password_changed, password_set
from allauth.mfa.signals import authenticator_added, authenticator_removed, authenticator_reset
from django.contrib.auth.signals import user_logged_in, user_login_failed
from django.dispatch import receiver
from django.http import HttpRequest

from accounts import audit
from accounts.models import Member
from accounts.nightly import schedule_nightly
from accounts.sessions import delete_expired_sessions, purge_sessions
from tenants.context import entered_organization


@receiver(user_logged_in)
def signed_in(request: HttpRequest, user: Member, **kwargs: Any) -> None:
    # Operators sign in outside any organization.
    if entered_organization():
        audit.record("member.signed_in", by=user, target=user, address=request.META.get("REMOTE_ADDR"))
        schedule_nightly(purge_sessions)
    else:
        delete_expired_sessions()


@receiver(user_login_failed)
def sign_in_failed(credentials: dict[str, str], request: HttpRequest | None = None, **kwargs: Any) -> None:
    # What was typed is not kept: it may be a password in the wrong box.
    if (
        request
        and entered_organization()
        and (member := Member.objects.filter(email=credentials.get("email", "")).first())
    ):
        audit.record("member.sign_in_failed", by=None, target=member, address=request.META.get("REMOTE_ADDR"))


@receiver([password_changed, password_set])
def password_chosen(user: Member, **kwargs: Any) -> None:
    audit.record("member.password_changed", by=user, target=user)


@receiver([authenticator_added, authenticator_reset])
def second_factor_set(user: Member, authenticator: Any, **kwargs: Any) -> None:
    audit.record("member.second_factor_set", by=user, target=user, kind=authenticator.type)


@receiver(authenticator_removed)
def second_factor_removed(user: Member, authenticator: Any, **kwargs: Any) -> None:
    audit.record("member.second_factor_removed", by=user, target=user, kind=authenticator.type)
