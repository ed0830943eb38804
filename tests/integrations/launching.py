"""A launch, step by step, as a browser would make it."""

from django.contrib.auth import SESSION_KEY

from accounts.models import Member
from tests.fakes.lms import CLIENT_ID, DEPLOYMENT_ID, INSTRUCTOR, LEARNER, Person
from tutor.integrations.models import Platform

PLATFORMS = "/api/v1/lms/platforms"
TEACHER = Person("u-1", [INSTRUCTOR], "Tomas Berg", "tomas@north.example")
STUDENT = Person("u-2", [LEARNER], "Sara Kim", "sara@north.example")


def register(school, lms, **changes):
    fields = {"product": "moodle", "issuer": lms.url, "client_id": CLIENT_ID, "deployment_ids": [DEPLOYMENT_ID]}
    return school.api(school.owner).post(PLATFORMS, fields | changes)


def connect(school, lms):
    """Registers the LMS, with its course opening the school's."""
    platform = Platform.objects.get(id=register(school, lms).json()["id"])
    platform.courses.create(deployment_id=DEPLOYMENT_ID, context_id="course-1", title="Glass", course=school.course)
    return platform


def signed_form(client, school, lms, person):
    sent_on = client.get(lms.login_address(school, person), headers={"sec-fetch-dest": "document"})
    assert sent_on.status_code == 302, sent_on.text
    return lms.answer(sent_on.url)


def post(client, form):
    """The last reply of the launch's own pages."""
    reply = client.post("/lti/launch", form)
    return client.get(reply.url) if reply.status_code == 302 else reply


def launch(school, lms, person, client=None):
    client = client or school.client()
    return post(client, signed_form(client, school, lms, person))


def choose(page, account):
    return page.client.post(page.wsgi_request.get_full_path(), {"account": account})


def signed_in_by(reply):
    return Member.objects.filter(id=reply.client.session.get(SESSION_KEY)).first()


def roles_of(member):
    return dict(member.enrolments.values_list("course__title", "role"))
