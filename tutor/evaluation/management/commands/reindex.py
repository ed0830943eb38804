from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser
from tqdm import tqdm

from retrieval.index.api import CannotReindex, ModelUnavailable, SearchFailed, reindex, roll_back
from retrieval.index.generations import generation_in, is_outdated
from retrieval.index.models import Generation
from retrieval.readers.characters import one_line
from tenants.context import enter
from tenants.models import Organization
from tutor.courses.lookups import course_called, organization_called
from tutor.courses.models import Course
from tutor.evaluation.gates import GoldenGate
from tutor.evaluation.report_cards import check_soon
from tutor.evaluation.tables import listed


class Command(BaseCommand):
    help = "Build a new index while the old one serves, and switch unless the golden set gets worse."
    requires_system_checks = []

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument("organization", nargs="?", help="its subdomain; by default every organization")
        parser.add_argument("course", nargs="?", help="its id or title; by default every course that is out of date")
        way = parser.add_mutually_exclusive_group()
        way.add_argument("--embedder", default="", help="a model's name or folder; by default the configured one")
        way.add_argument("--roll-back", action="store_true", help="serve the previous index again")
        parser.add_argument("--force", action="store_true", help="switch even if the golden set gets worse")

    def handle(self, *args: Any, organization: str | None, course: str | None, **options: Any) -> None:
        refused = 0
        for found in [organization_called(organization)] if organization else Organization.objects.order_by("slug"):
            with enter(found):
                for one in [course_called(course)] if course else concerned(options["embedder"], options["roll_back"]):
                    embedder = options["embedder"] or ("" if course else named_model(one))
                    name = f"{found.slug}, {one_line(one.title)}"
                    refused += not self.switch(one, name, options | {"embedder": embedder})
        if refused:
            raise CommandError(f"Courses that kept their index: {refused}. The causes are above.")

    def switch(self, course: Course, name: str, options: dict[str, Any]) -> bool:
        gate = GoldenGate(course)
        try:
            with tqdm(desc=name, total=1, disable=None, leave=False, bar_format="{l_bar}{bar}| {remaining}") as bar:

                def show(share: float) -> None:
                    bar.update(share - bar.n)

                if options["roll_back"]:
                    serving = roll_back(course.collection_id)
                else:
                    asked = None if options["force"] else gate
                    serving = reindex(course.collection_id, embedder=options["embedder"], gate=asked, progress=show)
            check_soon()
            self.stdout.write(f"{name}: now served by {serving.name}.")
            return True
        except ModelUnavailable as error:
            raise CommandError(str(error)) from None
        except (CannotReindex, SearchFailed) as error:
            self.stdout.write(f"{name}: {error}")
            return False
        finally:
            if gate.compared:
                self.stdout.write(
                    f"Of {gate.compared} golden questions, {len(gate.better)} got better and {len(gate.worse)} worse."
                )
                self.stdout.write("".join(listed("Got worse:", gate.worse)))


def concerned(embedder: str, rolling_back: bool) -> list[Course]:
    generations = Generation.objects.filter(role=Generation.Role.PREVIOUS if rolling_back else Generation.Role.SERVING)
    chosen = [each for each in generations if rolling_back or is_outdated(each) or embedder not in ("", each.embedder)]
    return list(Course.objects.filter(collection__generations__in=chosen).order_by("title"))


def named_model(course: Course) -> str:
    """A course keeps the model that an operator gave it, until it is reindexed by name."""
    serving = generation_in(course.collection_id, Generation.Role.SERVING)
    return serving.embedder if serving and not serving.automatic else ""
