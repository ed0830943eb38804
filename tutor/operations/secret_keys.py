"""Ties a database to its secret key. Under another, a server would start well and fail at each stored secret."""

import secrets

from django.apps import apps
from django.conf import settings
from django.db import connection, transaction
from django.utils.crypto import salted_hmac

from accounts.encryption import EncryptedTextField
from tenants.context import enter
from tenants.models import Organization
from tutor.local.errors import CannotStart
from tutor.operations.models import Installation

ONLY_ROW = 1


def require_the_same() -> None:
    """The first key that a database meets becomes its own."""
    if not _is_the_same():
        source = settings.DATA_DIR / "secret_key" if settings.SECRET_KEY_IS_GENERATED else "TUTOR_SECRET_KEY"
        raise CannotStart(
            f"The key in {source} is not the one that this database was used with. Set TUTOR_SECRET_KEY to "
            "that one, which backups and the first data folder keep as secret_key. If it is lost or must be "
            "replaced, see `course-tutor prepare --help`."
        )


@transaction.atomic
def adopt() -> None:
    if _is_the_same():
        return
    for organization in [None, *Organization.objects.all()]:
        with enter(organization):
            _void_secrets()
    Installation.objects.update(secret_key_digest=_digest())


def _is_the_same() -> bool:
    if Installation._meta.db_table not in connection.introspection.table_names():  # A backup does not migrate.
        return True
    known, _ = Installation.objects.get_or_create(id=ONLY_ROW, defaults={"secret_key_digest": _digest()})
    return known.secret_key_digest == _digest()


def _digest() -> str:
    return salted_hmac("installation", "secret key", algorithm="sha256").hexdigest()


def _void_secrets() -> None:
    """A row that cannot be decrypted cannot even be loaded to be put right."""
    tables = connection.introspection.table_names()
    for model in apps.get_models():
        for field in model._meta.fields:
            if isinstance(field, EncryptedTextField) and model._meta.db_table in tables:
                model._base_manager.update(**{field.name: None if field.null else secrets.token_hex(16)})
