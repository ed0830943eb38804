from dataclasses import replace
from datetime import timedelta

import pytest
from allauth.mfa.totp.internal.auth import TOTP, generate_totp_secret
from django.utils import timezone

from accounts.models import Member
from billing.models import Account
from tests.fakes.lms import CLAIM, INSTRUCTOR, LEARNER, MEMBERSHIP, Person
from tests.integrations.launching import (
    PLATFORMS,
    STUDENT,
    TEACHER,
    choose,
    connect,
    launch,
    register,
    roles_of,
    signed_in_by,
)
from tutor.courses.models import Course
from tutor.integrations.lti.roles import course_role

INSTITUTION = "http://purl.imsglobal.org/vocab/lis/v2/institution/person"


def as_in_lms(member, roles=(LEARNER,)):
    return Person(f"lms-{member.id}", list(roles), member.name, member.email.upper())


@pytest.mark.parametrize(
    ("claimed", "role"),
    [
        ([LEARNER, f"{INSTITUTION}#Instructor", f"{INSTITUTION}#Administrator"], "learner"),
        ([INSTRUCTOR, f"{MEMBERSHIP}/Instructor#TeachingAssistant"], "assistant"),
        ([f"{MEMBERSHIP}/Instructor#PrimaryInstructor"], "instructor"),
        ([f"{MEMBERSHIP}/Learner#Instructor"], "learner"),
        ([f"{MEMBERSHIP}#ContentDeveloper"], "assistant"),
        ([f"{MEMBERSHIP}#Mentor"], "learner"),
        (["Instructor"], "instructor"),
        ([f"{INSTITUTION}#Instructor"], None),
    ],
)
def test_roles(claimed, role):
    assert course_role(claimed) == role


def test_the_first_instructor_makes_the_course_and_learners_wait_until_then(school, lms):
    register(school, lms)
    early = launch(school, lms, STUDENT)
    assert (early.status_code, "not set up for Glassblowing 210" in early.text) == (409, True)
    assert not Member.objects.filter(email=STUDENT.email).exists()

    first = launch(school, lms, TEACHER)
    assert school.client(school.instructor).post(first.url, {"course": school.course.id}).status_code == 404
    assert "valid choice" in first.client.post(first.url, {"course": school.course.id}).text
    first.client.post(first.url, {"course": ""})
    assert "meanwhile" in first.client.post(first.url, {"course": ""}).text

    teacher, student = signed_in_by(first), signed_in_by(launch(school, lms, STUDENT))
    assert (roles_of(teacher), teacher.role) == ({"Glassblowing 210": "instructor"}, "learner")
    assert (roles_of(student), student.email_confirmed) == ({"Glassblowing 210": "learner"}, False)


def test_the_role_is_that_of_the_latest_launch_and_of_that_course_alone(school, lms):
    connect(school, lms)
    both = replace(TEACHER, roles=[INSTRUCTOR, f"{INSTITUTION}#Administrator"])
    first = launch(school, lms, both)
    documents = f"/courses/{school.course.id}/documents"
    assert first.client.get(documents).status_code == 200
    assert first.client.get("/settings/lms").status_code == 403
    assert first.client.session.get_expiry_age() <= 12 * 3600

    again = launch(school, lms, replace(TEACHER, roles=[LEARNER], email="new@north.example"))
    assert signed_in_by(again) == signed_in_by(first)
    assert first.client.get(documents).status_code == 403

    launch(school, lms, replace(TEACHER, claims={f"{CLAIM}context": {"id": "course-2"}}))
    assert roles_of(signed_in_by(first)) == {"Pottery 101": "learner"}


def test_a_person_needs_no_name_or_address(school, lms):
    connect(school, lms)
    bare = signed_in_by(launch(school, lms, Person("1", [LEARNER])))
    odd = signed_in_by(launch(school, lms, Person("2", [LEARNER], "A\0da\n" + "x" * 300, "not an address")))
    assert (bare.email, odd.email, odd.name[:6], len(odd.name)) == (None, None, "A da x", 200)
    assert school.api(school.owner).patch(f"/api/v1/members/{bare.id}", {"role": "admin"}).status_code == 409


def test_an_address_alone_opens_no_account(school, lms):
    connect(school, lms)
    asked = launch(school, lms, as_in_lms(school.instructor))
    assert ("Sign in to connect it" in asked.text, signed_in_by(asked)) == (True, None)
    assert choose(asked, "connect").status_code == 403
    asked.client.force_login(school.learner)
    assert choose(asked, "connect").status_code == 403

    separate = signed_in_by(choose(asked, "separate"))
    assert (separate.email, roles_of(separate)) == (None, {"Pottery 101": "learner"})
    assert signed_in_by(launch(school, lms, as_in_lms(school.instructor))) == separate


def test_an_instructor_connects_their_account_and_their_course_and_keeps_their_second_step(school, lms):
    register(school, lms)
    ines = as_in_lms(school.instructor, [INSTRUCTOR])
    connected = choose(launch(school, lms, ines, school.client(school.instructor)), "connect")
    connected.client.post(connected.url, {"course": school.course.id})

    again = launch(school, lms, ines)
    assert (signed_in_by(again), again.url) == (school.instructor, school.course.get_absolute_url())
    TOTP.activate(school.instructor, generate_totp_secret())
    guarded = launch(school, lms, ines)
    assert (signed_in_by(guarded), guarded.url) == (None, "/accounts/login/code")


def test_a_launch_never_opens_an_admins_account(school, lms):
    connect(school, lms)
    asked = launch(school, lms, as_in_lms(school.owner, [INSTRUCTOR]), school.client(school.owner))
    assert choose(asked, "connect").status_code == 403
    assert not signed_in_by(choose(asked, "separate")).is_admin


def test_what_came_of_a_launch_ends_when_its_member_becomes_an_admin(school, lms):
    connect(school, lms)
    lena = as_in_lms(school.learner)
    choose(launch(school, lms, lena, school.client(school.learner)), "connect")
    session, key = launch(school, lms, lena).client, school.api(school.learner)

    assert school.api(school.owner).patch(f"/api/v1/members/{school.learner.id}", {"role": "admin"}).status_code == 200

    assert (session.get("/settings/lms").status_code, key.get(PLATFORMS).status_code) == (302, 401)
    assert signed_in_by(launch(school, lms, lena)) is None


def test_the_owner_of_an_address_takes_its_account_from_whoever_claimed_it(school, lms):
    connect(school, lms)
    claimed = launch(school, lms, STUDENT)
    account = signed_in_by(claimed)
    link = school.api(school.owner).patch(f"/api/v1/members/{account.id}", {"role": "instructor"})
    assert link.status_code == 200
    assert claimed.client.get("/courses").status_code == 302
    assert signed_in_by(choose(launch(school, lms, STUDENT), "separate")) != account


def test_a_removed_member_stays_out_until_an_admin_lets_them_in(school, lms):
    barred = f"{PLATFORMS}/{connect(school, lms).id}/barred"
    admin, member = school.api(school.owner), signed_in_by(launch(school, lms, STUDENT))
    admin.delete(f"/api/v1/members/{member.id}")

    assert "has been removed" in launch(school, lms, STUDENT).text
    assert admin.get(barred).json()["results"] == [{"id": str(member.id), "name": "Sara Kim"}]
    assert admin.delete(f"{barred}/{member.id}").status_code == 204
    assert signed_in_by(launch(school, lms, STUDENT)) not in (None, member)


def test_the_learner_limit_and_an_archived_course_turn_away_only_newcomers(school, lms):
    connect(school, lms)
    member = signed_in_by(launch(school, lms, STUDENT))
    Account.objects.update(learners=1)
    assert launch(school, lms, TEACHER).status_code == 429
    Account.objects.update(learners=None)
    Course.objects.update(archived_at=timezone.now())
    assert "archived" in launch(school, lms, TEACHER).text
    assert not Member.objects.filter(email=TEACHER.email).exists()
    assert signed_in_by(launch(school, lms, STUDENT)) == member


def test_another_launch_renews_the_twelve_hours_and_shortens_no_other_session(school, lms):
    connect(school, lms)
    browser = launch(school, lms, STUDENT).client
    ending = browser.session
    ending.set_expiry(timedelta(minutes=5))
    ending.save()
    assert 11 * 3600 < launch(school, lms, STUDENT, browser).client.session.get_expiry_age() <= 12 * 3600

    own = choose(launch(school, lms, as_in_lms(school.learner), school.client(school.learner)), "connect").client
    assert own.session.get_expiry_age() > 12 * 3600


def test_a_name_that_the_lms_sends_later_fills_an_empty_one(school, lms):
    connect(school, lms)
    names = [signed_in_by(launch(school, lms, Person("1", [LEARNER], name))).name for name in ("", "Sara Kim", "Other")]
    assert names == ["", "Sara Kim", "Sara Kim"]


def test_an_lms_course_is_set_up_afresh_once_its_course_is_deleted(school, lms):
    connect(school, lms)
    launch(school, lms, STUDENT)
    assert school.api(school.owner).delete(f"/api/v1/courses/{school.course.id}").status_code == 204
    assert "not set up" in launch(school, lms, STUDENT).text
    assert launch(school, lms, TEACHER).url.startswith("/lti/set-up/")


def test_the_people_page_names_the_nameless_and_says_that_the_lms_sets_their_role(school, lms):
    connect(school, lms)
    member = signed_in_by(launch(school, lms, Person("1", [LEARNER])))
    browser, people = school.client(school.instructor), f"/courses/{school.course.id}/people"
    assert f">Unnamed ({member.id.hex[:6]})<" in browser.get(people).text
    pages = [browser.get(f"{people}/{each.enrolments.get().id}").text for each in (member, school.learner)]
    assert ["Change it there too" in page for page in pages] == [True, False]
