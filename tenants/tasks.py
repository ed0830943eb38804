from celery import shared_task
from django.utils import timezone

from tenants import chores


@shared_task
def run_due_chores() -> None:
    chores.run_due(timezone.now())
