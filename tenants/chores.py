"""Work that an organization needs done later, kept in Postgres.

Periodic jobs visit only the organizations that asked, and a lost broker or a killed worker loses nothing.
A chore takes no arguments, may run more than once, and schedules itself again if work remains.
"""

import logging
from collections.abc import Callable
from datetime import UTC, datetime, timedelta

from django.db import connection, transaction
from django.db.models import Q
from django.utils import timezone
from django.utils.module_loading import import_string

from tenants.context import current_organization, enter
from tenants.models import Chore

logger = logging.getLogger(__name__)

SLOT_SECONDS = 10
CLAIM = timedelta(minutes=2)
SCHEDULE = "INSERT INTO tenants_chore (organization_id, function, due_at) VALUES (%s, %s, %s) ON CONFLICT DO NOTHING"


def schedule(chore: Callable[[], object], at: datetime) -> None:
    """Run a module-level function in the current organization soon after `at`. Requests in one slot run once."""
    seconds = max(at, timezone.now()).timestamp()
    due_at = datetime.fromtimestamp((seconds // SLOT_SECONDS + 1) * SLOT_SECONDS, UTC)
    with connection.cursor() as cursor:
        cursor.execute(SCHEDULE, [current_organization().id, f"{chore.__module__}.{chore.__name__}", due_at])


def run_due(now: datetime) -> None:
    while chore := claim(now):
        try:
            with enter(chore.organization):
                import_string(chore.function)()
        except Exception:
            # One organization's fault must not hold up the others. The claim lapses, and the chore is tried again.
            logger.exception("Chore %s failed", chore.function, extra={"organization": chore.organization.schema_name})
        else:
            Chore.objects.filter(id=chore.id).delete()


@transaction.atomic
def claim(now: datetime) -> Chore | None:
    due = Chore.objects.filter(Q(claimed_until=None) | Q(claimed_until__lt=now), due_at__lte=now).order_by("due_at")
    chore = due.select_related("organization").select_for_update(skip_locked=True, of=["self"]).first()
    if chore:
        chore.claimed_until = max(now, timezone.now()) + CLAIM
        chore.save(update_fields=["claimed_until"])
    return chore
