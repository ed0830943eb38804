import time
from datetime import datetime
from typing import Any

from django.core.management.base import BaseCommand, CommandError
from django.utils import timezone

from accounts.links import sign_in_link
from accounts.models import Member
from retrieval.models import UNFINISHED, IngestJob
from tenants.context import enter
from tenants.problems import Problem
from tutor.local import demo

PEOPLE = {"Learner": demo.LEARNER, "Instructor": demo.INSTRUCTOR, "Owner": demo.OWNER}
PATIENCE_SECONDS = 60


class Command(BaseCommand):
    help = "Add a sample organization if it is missing, and print new one-time sign-in links to it."
    requires_system_checks = ()

    def handle(self, *args: Any, **options: Any) -> None:
        started = timezone.now()
        try:
            organization = demo.demo_organization()
        except Problem as error:
            raise CommandError(error) from error
        with enter(organization):
            self.wait_for_documents(since=started)
            self.stdout.write(f"\nSign in to {organization}, the demo. Each link works once.\n\n")
            for role, email in PEOPLE.items():
                if member := Member.objects.filter(email=email, is_active=True).first():
                    self.stdout.write(f"  {role:<11} {sign_in_link(member)}")
        self.stdout.write('\nAs the learner, try "When is the midterm?" or "Why does quicksort get slow?"')
        self.stdout.flush()

    def wait_for_documents(self, since: datetime) -> None:
        """So that the first question finds something. Jobs from before this run are not worth a wait."""
        waiting = IngestJob.objects.filter(status__in=UNFINISHED, created_at__gte=since)
        if waiting.exists():
            self.stderr.write("Reading the demo course ...", style_func=str)
        deadline = time.monotonic() + PATIENCE_SECONDS
        while waiting.exists() and time.monotonic() < deadline:
            time.sleep(0.2)
