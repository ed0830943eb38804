"""The one way into an organization's schema."""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from typing import ParamSpec, TypeVar

from asgiref.sync import sync_to_async
from django.db import connection
from django.utils import timezone
from django_tenants.postgresql_backend.base import FakeTenant
from django_tenants.utils import get_public_schema_name, tenant_context

from tenants.models import Organization

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

# Few threads, so that any number of open streams share a few connections.
database_threads = ThreadPoolExecutor(max_workers=6, thread_name_prefix="database")


class NoOrganization(RuntimeError):
    pass


@contextmanager
def enter(organization: Organization | None) -> Iterator[None]:
    """Use this organization's tables, cache keys and time zone on this thread; with None, the shared tables alone.

    It has no effect across an `await`: async code uses `run_in`.
    """
    tenant = organization or FakeTenant(get_public_schema_name())
    with tenant_context(tenant), timezone.override(organization.time_zone if organization else None):
        yield


def entered_organization() -> Organization | None:
    tenant = getattr(connection, "tenant", None)
    return tenant if isinstance(tenant, Organization) else None


def current_organization() -> Organization:
    if organization := entered_organization():
        return organization
    raise NoOrganization("This needs an organization, and none is entered.")


def give_back_connection() -> None:
    """The next statement takes another from the pool, if possible one that has served its organization before."""
    if connection.pool and not connection.in_atomic_block:  # type: ignore[attr-defined]
        connection.close()


async def run_in(
    organization: Organization,
    function: Callable[Arguments, Result],
    *args: Arguments.args,
    **kwargs: Arguments.kwargs,
) -> Result:
    """Call a sync function inside the organization, and give the database connection back."""

    def call() -> Result:
        try:
            with enter(organization):
                return function(*args, **kwargs)
        finally:
            connection.close()

    return await sync_to_async(call, thread_sensitive=False, executor=database_threads)()
