"""Secrets at rest: hashed if they need only be recognised, encrypted if they must be read back."""

import base64
import hashlib
from typing import Any

from cryptography.fernet import Fernet
from django.db import models
from django.utils.crypto import salted_hmac


def digest(secret: str) -> str:
    """For long random secrets, which need no slow hash."""
    return hashlib.sha256(secret.encode()).hexdigest()


def cipher() -> Fernet:
    """Keyed from the installation's secret, which is not in the database."""
    return Fernet(base64.urlsafe_b64encode(salted_hmac(__name__, "key", algorithm="sha256").digest()))


def encrypt(text: str) -> str:
    return cipher().encrypt(text.encode()).decode()


def decrypt(token: str) -> str:
    return cipher().decrypt(token).decode()


class EncryptedTextField(models.TextField[Any, Any]):
    """Plain text in Python and ciphertext in the database, so it cannot be searched."""

    def get_prep_value(self, value: Any) -> str | None:
        return None if value is None else encrypt(str(value))

    def from_db_value(self, value: str | None, expression: object, connection: object) -> str | None:
        return None if value is None else decrypt(value)
