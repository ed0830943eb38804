from accounts.models import Member
from tutor.courses.models import Enrolment

PARKING = ["Where can I park my car?", "Where do I park my car on campus?", "where can we park our cars"]
ANSWER = "Park your car in lot C, behind the gym. It is free after four."


def classmate(school, name):
    member = Member.objects.create(email=f"{name.split()[0].lower()}@north.example", name=name)
    Enrolment.objects.create(course=school.course, member=member)
    return member


def gaps_of(school, **filters):
    reply = school.api(school.instructor).get(f"/api/v1/courses/{school.course.id}/gaps", filters)
    assert reply.status_code == 200, reply.content
    return reply.json()["results"]


def counts(school, **filters):
    return [(gap["question"], gap["count"]) for gap in gaps_of(school, **filters)]


def rate(ask, rating, comment=""):
    reply = ask.api.put(f"/api/v1/messages/{ask.last['message_id']}/feedback", {"rating": rating, "comment": comment})
    assert reply.status_code == 200, reply.content


def send(ask, note=""):
    reply = ask.api.post(f"/api/v1/messages/{ask.last['message_id']}/ask-instructor", {"note": note})
    assert reply.status_code == 200, reply.content
