"""The people of a test, and the clients that they use."""

from dataclasses import dataclass
from urllib.parse import urlsplit

from django.conf import settings
from django.test import Client
from rest_framework.test import APIClient

from accounts.keys import create_key
from accounts.models import Member, Role
from tenants.context import enter
from tenants.models import Organization
from tutor.courses.courses import create_course
from tutor.courses.models import Course, CourseRole, Enrolment

ROOT_HOST = urlsplit(settings.TUTOR_URL).netloc


@dataclass
class School:
    """An organization with one course. The instructor, assistant and learner are enrolled in it; the visitor is not."""

    organization: Organization
    course: Course
    owner: Member
    instructor: Member
    assistant: Member
    learner: Member
    visitor: Member

    @property
    def host(self):
        return f"{self.organization.slug}.{ROOT_HOST}"

    @property
    def url(self):
        return f"http://{self.host}"

    def client(self, member=None):
        """Pages on this school's host, signed in as `member`."""
        client = Client(headers={"host": self.host})
        if member:
            with enter(self.organization):
                client.force_login(member)
        return client

    def cookies(self, member):
        return {settings.SESSION_COOKIE_NAME: self.client(member).cookies[settings.SESSION_COOKIE_NAME].value}

    def key(self, member):
        with enter(self.organization):
            return create_key(member, "test")[1]

    def api(self, member):
        """The REST API on the root host, with a new key of `member`. Bodies are JSON unless `format` says otherwise."""
        client = APIClient(headers={"host": ROOT_HOST, "authorization": f"Bearer {self.key(member)}"})
        client.default_format = "json"
        return client


def populate(organization):
    def member(name, role):
        person = Member(email=f"{name.split()[0].lower()}@{organization.slug}.example", name=name, role=role)
        person.email_confirmed = True
        person.save()
        return person

    with enter(organization):
        instructor = member("Ines Ferreira", Role.INSTRUCTOR)
        school = School(
            organization=organization,
            course=create_course("Pottery 101", by=instructor),
            owner=member("Olga Novak", Role.OWNER),
            instructor=instructor,
            assistant=member("Amir Haddad", Role.LEARNER),
            learner=member("Lena Brandt", Role.LEARNER),
            visitor=member("Victor Osei", Role.LEARNER),
        )
        Enrolment.objects.create(course=school.course, member=school.assistant, role=CourseRole.ASSISTANT)
        Enrolment.objects.create(course=school.course, member=school.learner, role=CourseRole.LEARNER)
    return school
