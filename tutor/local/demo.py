"""A sample college with one course, made through the same verbs as the pages use."""

from pathlib import Path

from django.core.files import File
from django.db import transaction
from django.utils import timezone

from accounts.models import Member, Role
from tenants import chores
from tenants.context import enter
from tenants.models import Organization
from tenants.problems import Conflict
from tutor.courses.access import instructor_seat_in
from tutor.courses.courses import create_course
from tutor.courses.documents import Details, upload_document
from tutor.courses.models import Course, CourseRole, Enrolment, Kind
from tutor.evaluation import files
from tutor.evaluation.golden import store
from tutor.local import demo_teaching
from tutor.local.demo_class import add_questions
from tutor.organizations.provisioning import provision

SLUG = "demo"
OWNER = "owner@riverside.example"
INSTRUCTOR = "okafor@riverside.example"
LEARNER = "sam@riverside.example"

COURSE_FILES = Path(__file__).parent / "demo_course"
GOLDEN_SET = Path(__file__).parent / "demo_golden.jsonl"
DETAILS: dict[str, Details] = {
    "syllabus.md": {"pinned": True},
    "problem-set-1.md": {"kind": Kind.ASSIGNMENT},
    "problem-set-1-answer-key.md": {"kind": Kind.ANSWER_KEY},
}


def demo_organization() -> Organization:
    """Made on first use. After that it is left as its users have changed it."""
    organization = Organization.objects.filter(slug=SLUG).first() or provision(SLUG, "Riverside College", OWNER)
    with enter(organization):
        if not Member.objects.filter(email__in=[OWNER, INSTRUCTOR, LEARNER]).exists():
            raise Conflict(f"An organization of your own is called {SLUG}, so the sample was not added.")
        if not Member.objects.exclude(email=OWNER).exists() and not Course.objects.exists():
            _add_people_and_course()
    return organization


@transaction.atomic
def _add_people_and_course() -> None:
    Member.objects.filter(email=OWNER).update(name="Priya Raman")
    instructor = Member.objects.create(
        email=INSTRUCTOR, email_confirmed=True, name="Amara Okafor", role=Role.INSTRUCTOR
    )
    learner = Member.objects.create(email=LEARNER, email_confirmed=True, name="Sam Rivera", role=Role.LEARNER)
    course = create_course("CS 201: Algorithms and Data Structures", by=instructor)
    Enrolment.objects.create(course=course, member=learner, role=CourseRole.LEARNER)
    seat = instructor_seat_in(instructor, course.id)
    for path in sorted(COURSE_FILES.glob("*.md")):
        with path.open("rb") as content:
            upload_document(seat, File(content, path.name), **DETAILS.get(path.name, {}))
    demo_teaching.arrange(seat)
    with GOLDEN_SET.open("rb") as golden_set:
        # Checking a question in another language would download the multilingual models on the first start.
        store(seat, [golden for golden in files.read(golden_set) if golden.language == "en"])
    chores.schedule(add_questions, timezone.now())
