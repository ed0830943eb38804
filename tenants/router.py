from typing import Any

from django.db import connections
from django_tenants.routers import TenantSyncRouter
from django_tenants.utils import get_public_schema_name


class SchemaRouter(TenantSyncRouter):
    """Of the accounts app, the public schema gets only the member table, which holds the operators there.

    With no organization entered, a query for keys or audit entries is then an error and not an empty result.
    """

    def allow_migrate(self, db: str, app_label: str, model_name: str | None = None, **hints: Any) -> bool | None:
        in_public = getattr(connections[db], "schema_name", None) == get_public_schema_name()
        if in_public and app_label == "accounts" and model_name != "member":
            return False
        return super().allow_migrate(db, app_label, model_name, **hints)
