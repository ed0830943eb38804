from collections.abc import Callable
from datetime import timedelta

from django.utils import timezone

from tenants.chores import schedule


def schedule_nightly(chore: Callable[[], object]) -> None:
    """Run it once at the next midnight, UTC, however often this is called before then."""
    schedule(chore, timezone.now().replace(hour=0, minute=0, second=0) + timedelta(days=1))
