import time
from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser
from django.db.models import QuerySet
from tqdm import tqdm

from accounts.roles import first_owner
from retrieval.models import UNFINISHED, Document, IngestJob, Status
from tenants.context import enter
from tenants.problems import Problem
from tutor.courses import syncing
from tutor.courses.access import Seat, instructor_seat_in
from tutor.courses.documents import delete_documents
from tutor.courses.lookups import course_called, organization_called

POLL_SECONDS = 0.3


class Command(BaseCommand):
    help = "Add a folder's files to a course, replacing those that changed and skipping the others."
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("organization", help="its subdomain")
        parser.add_argument("course", help="its id or title")
        parser.add_argument("folder", type=Path)
        parser.add_argument("--staff", action="append", default=[], metavar="GLOB", help="keep these for staff only")
        parser.add_argument("--delete", action="store_true", help="delete documents whose files left the folder")

    def handle(self, *args: Any, organization: str, course: str, folder: Path, **options: Any) -> None:
        if not folder.is_dir():
            raise CommandError(f"{folder} is not a folder.")
        with enter(organization_called(organization)):
            seat = instructor_seat_in(first_owner(), course_called(course).id)
            self.sync(seat, folder.resolve(), options["staff"], delete=options["delete"])

    def sync(self, seat: Seat, folder: Path, staff: list[str], *, delete: bool) -> None:
        entries = syncing.entries_in(folder)
        supported = [entry for entry in entries if entry.is_supported]
        if not supported:
            raise CommandError(f"{folder} holds no file that can be read, so nothing was changed.")
        for entry in entries:
            if not entry.is_supported:
                self.stdout.write(f"{entry.name}: skipped, not a supported type")
        jobs, refusals = [], []
        for entry in tqdm(supported, "Sending", unit="file", disable=None):
            try:
                if job := syncing.send_if_changed(seat, entry, staff):
                    jobs.append(job.id)
            except (Problem, OSError) as refusal:
                refusals.append(f"{entry.name}: {refusal}")
        wait_for(IngestJob.objects.filter(id__in=jobs))
        for line in refusals:
            self.stdout.write(line)
        failed = len(refusals) + self.report(Document.objects.filter(job__in=jobs))
        gone = syncing.left_behind(seat, folder, entries)
        if delete:
            delete_documents(seat, *gone)
        for document in gone:
            self.stdout.write(
                f"{document.source}: " + ("deleted" if delete else "no longer in the folder; see --delete")
            )
        sent = len(jobs) + len(refusals)
        self.stdout.write(f"{sent - failed} indexed, {len(supported) - sent} unchanged, {failed} failed.")
        if failed:
            raise CommandError("Some files could not be read. Their causes are above.")

    def report(self, documents: QuerySet[Any]) -> int:
        """Print errors and warnings, and return how many failed."""
        for document in documents.select_related("job", "material").order_by("source"):
            remarks = [document.job.error, *document.job.warnings]
            if document.material.may_give_answers_away:
                remarks.append("Its name suggests answers, and learners can read it. See --staff.")
            for remark in filter(None, remarks):
                self.stdout.write(f"{document.source}: {remark}")
        return documents.filter(job__status=Status.FAILED).count()


def wait_for(jobs: QuerySet[IngestJob]) -> None:
    total = jobs.count()
    with tqdm(desc="Indexing", total=total, disable=None, bar_format="{l_bar}{bar}| {elapsed}<{remaining}") as bar:
        while True:
            unfinished = list(jobs.filter(status__in=UNFINISHED).values_list("progress", flat=True))
            bar.update(max(0, total - len(unfinished) + sum(unfinished) - bar.n))
            if not unfinished:
                return
            time.sleep(POLL_SECONDS)
