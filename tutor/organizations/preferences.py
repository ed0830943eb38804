"""What an organization's admins can set."""

from functools import cache
from zoneinfo import available_timezones

from django.core.exceptions import ValidationError
from django.db import transaction
from django.utils.translation import gettext as _

from accounts import audit
from accounts.models import Member
from accounts.roles import require_admin
from tenants.context import current_organization
from tenants.models import Organization

FIELDS = ["name", "accent", "time_zone", "terms_url", "privacy_url", "staff_see_names"]


@cache
def time_zones() -> list[str]:
    return sorted(available_timezones() - {"localtime", "Factory"})


@transaction.atomic
def change_settings(*, by: Member, **values: object) -> Organization:
    require_admin(by)
    organization = current_organization()
    changes = {name: values[name] for name in FIELDS if name in values and values[name] != getattr(organization, name)}
    if changes.get("time_zone", "UTC") not in time_zones():
        raise ValidationError({"time_zone": _("Name a time zone such as Europe/Berlin.")})
    if changes:
        Organization.objects.filter(id=organization.id).update(**changes)
        audit.record("settings.changed", by=by, target=organization, changes=changes)
    return Organization.objects.get(id=organization.id)
