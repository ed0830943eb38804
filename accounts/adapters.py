"""How django-allauth behaves here."""

from typing import Any

from allauth.account.adapter import DefaultAccountAdapter
from allauth.mfa.adapter import DefaultMFAAdapter
from django.db import transaction
from django.http import HttpRequest
from django.urls import reverse

from accounts.credentials import require_still_signed_in, store_password
from accounts.encryption import decrypt, encrypt
from accounts.models import Member
from accounts.roles import member_of
from tenants.context import current_organization

UNSAID = ("account/messages/logged_in.txt", "account/messages/logged_out.txt")


class AccountAdapter(DefaultAccountAdapter):
    def is_open_for_signup(self, request: HttpRequest) -> bool:
        return False

    def add_message(
        self, request: HttpRequest, level: int, template: str | None = None, *args: Any, **kwargs: Any
    ) -> None:
        if template not in UNSAID:
            super().add_message(request, level, template, *args, **kwargs)

    @transaction.atomic
    def set_password(self, user: Member, password: str) -> None:
        require_still_signed_in(user)
        store_password(user, password)

    def get_password_change_redirect_url(self, request: HttpRequest) -> str:
        return reverse("account")

    def is_reauthentication_required(self, **kwargs: Any) -> bool:
        # Someone who came by a sign-in link has nothing yet to confirm with.
        return bool(self.get_reauthentication_methods(member_of(self.request)))

    def is_ajax(self, request: HttpRequest) -> bool:
        return False


class SecondFactorAdapter(DefaultMFAAdapter):
    def get_totp_issuer(self) -> str:
        return current_organization().name

    def encrypt(self, text: str) -> str:
        return encrypt(text)

    def decrypt(self, encrypted_text: str) -> str:
        return decrypt(encrypted_text)
