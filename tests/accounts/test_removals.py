"""A seat that staff took away comes back only by their hand."""

from dataclasses import replace

from accounts.models import Member
from tests.accounts.steps import follow, invite, link_in, make_join_link, path_of, seats_of, second_course
from tests.fakes.lms import INSTRUCTOR, LEARNER, Person
from tests.integrations.launching import STUDENT, choose, connect, launch, roles_of, signed_in_by

TOLD = "You were removed from Pottery 101."


def remove(school, member, by=None):
    enrolment = school.course.enrolments.get(member=member)
    reply = school.api(by or school.instructor).delete(f"/api/v1/courses/{school.course.id}/enrolments/{enrolment.id}")
    assert reply.status_code == 204


def removed(school):
    return school.api(school.instructor).get(f"/api/v1/courses/{school.course.id}/removals").json()["results"]


def test_a_launch_does_not_give_the_seat_back_until_an_instructor_does(school, lms):
    connect(school, lms)
    nameless = Person("u-7", [LEARNER])
    member = signed_in_by(launch(school, lms, nameless))
    remove(school, member)

    for person in (nameless, replace(nameless, roles=[INSTRUCTOR])):
        refused = launch(school, lms, person)
        assert (refused.status_code, TOLD in refused.text, roles_of(member)) == (403, True, {})
    assert launch(school, lms, STUDENT).status_code == 302

    page = f"/courses/{school.course.id}/people/removed"
    undo = f"{page}/{removed(school)[0]['id']}/undo"
    assert undo in school.client(school.instructor).get(page).text
    assert school.client(school.assistant).post(undo).status_code == 403
    assert "is back in this course" in school.client(school.instructor).post(undo, follow=True).text
    assert (signed_in_by(launch(school, lms, nameless)), removed(school)) == (member, [])


def test_a_launch_with_a_separate_account_is_no_way_back(school, lms):
    connect(school, lms)
    remove(school, school.learner)
    members = Member.objects.count()

    refused = choose(launch(school, lms, Person("u-7", [LEARNER], "Lena", school.learner.email.upper())), "separate")
    assert (refused.status_code, TOLD in refused.text, Member.objects.count()) == (403, True, members)


def test_a_join_link_does_not_give_the_seat_back_and_other_courses_stay_open(school, mailbox):
    link, browser = make_join_link(school), school.client(school.learner)
    remove(school, school.learner)

    follow(school, link, email=school.learner.email)
    for way in (link, link_in(mailbox[-1].body)):
        refused = browser.post(path_of(way))
        assert (refused.status_code, TOLD in refused.text) == (403, True)

    weaving, teacher = second_course(school)
    browser.post(path_of(school.api(teacher).post(f"/api/v1/courses/{weaving.id}/join-link").json()["url"]))
    assert (seats_of(school.learner.email), len(removed(school))) == ({"Weaving": "learner"}, 1)


def test_undoing_a_removal_restores_the_role_and_the_groups_that_still_exist(school):
    kept, gone = (school.course.groups.create(name=name) for name in ("Monday", "Friday"))
    school.assistant.enrolments.get().groups.add(kept, gone)
    remove(school, school.assistant)
    gone.delete()

    [removal] = removed(school)
    api, undo = school.api(school.instructor), f"/api/v1/courses/{school.course.id}/removals/{removal['id']}/undo"
    back = api.post(undo).json()
    assert (back["member"]["name"], back["role"], back["group_ids"]) == ("Amir Haddad", "assistant", [str(kept.id)])
    assert api.post(undo).status_code == 404


def test_an_invitation_from_staff_ends_the_removal(school):
    remove(school, school.learner)
    invite(school, school.instructor, school.learner.email)
    assert (seats_of(school.learner.email), removed(school)) == ({"Pottery 101": "learner"}, [])


def test_someone_who_leaves_by_choice_can_join_again(school):
    link = path_of(make_join_link(school))
    owner = school.client(school.owner)
    owner.post(link)
    remove(school, school.owner, by=school.owner)
    assert (removed(school), owner.post(link).status_code) == ([], 302)
