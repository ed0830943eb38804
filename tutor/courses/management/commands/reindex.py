from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser
from tqdm import tqdm

from retrieval.index import api as index
from retrieval.index.generations import is_outdated
from retrieval.index.models import Generation
from tenants.context import enter
from tenants.models import Organization
from tutor.courses.management.commands.ingest import course_called
from tutor.courses.models import Course


class Command(BaseCommand):
    help = "Build a new search index while the old one serves, then switch. Run it again to go on after a stop."
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("organization", help="its subdomain")
        parser.add_argument("course", nargs="?", help="its id or title; by default, every course that is out of date")
        choice = parser.add_mutually_exclusive_group()
        choice.add_argument("--embedder", default="", help="a model's name or folder, in place of the configured one")
        choice.add_argument("--roll-back", action="store_true", help="serve the previous index again")

    def handle(self, *args: Any, organization: str, course: str | None, **options: Any) -> None:
        if not (found := Organization.objects.filter(slug=organization).first()):
            raise CommandError(f"No organization has the subdomain {organization!r}.")
        with enter(found):
            courses = [course_called(course)] if course else concerned(options["embedder"], options["roll_back"])
            unchanged = [each for each in courses if not self.change(each, options)]
        if unchanged:
            raise CommandError(f"{len(unchanged)} of {len(courses)} courses kept their index. The causes are above.")
        if not courses:
            self.stdout.write("There is nothing to do.")

    def change(self, course: Course, options: dict[str, Any]) -> bool:
        try:
            serving = index.roll_back(course.collection_id) if options["roll_back"] else self.rebuild(course, options)
        except (index.CannotReindex, index.ModelUnavailable) as refusal:
            self.stdout.write(f"{course.title}: {refusal}")
            return False
        self.stdout.write(f"{course.title}: now served by {serving.name}")
        return True

    def rebuild(self, course: Course, options: dict[str, Any]) -> Generation:
        with tqdm(desc=course.title, total=1, disable=None, bar_format="{l_bar}{bar}| {elapsed}<{remaining}") as bar:
            return index.reindex(
                course.collection_id, embedder=options["embedder"], progress=lambda done: bar.update(done - bar.n)
            )


def concerned(embedder: str, roll_back: bool) -> list[Course]:
    generations = Generation.objects.filter(role=Generation.Role.PREVIOUS if roll_back else Generation.Role.SERVING)
    ids = [
        each.collection_id
        for each in generations
        if roll_back or is_outdated(each) or embedder not in ("", each.embedder)
    ]
    return list(Course.objects.filter(collection_id__in=ids).order_by("title"))
