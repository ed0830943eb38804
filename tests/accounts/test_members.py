from django.db import connection
from django.db.models import F
from django.test.utils import CaptureQueriesContext

from accounts.links import sign_in_link
from accounts.models import AuditEntry, Member
from tests.accounts.steps import at_once, follow, hire, invite, link_in, make_join_link, seats_of, signed_in
from tutor.courses.courses import create_course
from tutor.people.models import Invitation


def test_an_admin_adds_members_from_the_page_and_each_chooses_a_password(school):
    typed = {"addresses": f"Ada <ada@x.example>, {school.learner.email}, oops@", "role": "instructor"}
    page = school.client(school.owner).post("/members/add", typed)
    assert [(o.email, o.result) for o in page.context["outcomes"]] == [
        ("ada@x.example", "added"),
        (school.learner.email, "already_there"),
    ]
    assert "“oops@” is not an email address" in page.text
    ada = signed_in(follow(school, link_in(page.text)))
    assert (ada.name, ada.role, ada.email_confirmed) == ("Ada", "instructor", True)
    assert Member.objects.get(id=school.learner.id).role == "learner"


def test_with_mail_on_no_link_is_shown(school, mailbox):
    api = school.api(school.owner)
    made = api.post("/api/v1/members", {"email": "Ada@x.example"}).json()
    assert made["link"] is api.post(f"/api/v1/members/{made['id']}/reset").json()["link"] is None
    first, second = (link_in(message.body) for message in mailbox)
    assert (signed_in(follow(school, first)), signed_in(follow(school, second)).email) == (None, "ada@x.example")
    assert api.post("/api/v1/members", {"email": "ada@x.example"}).status_code == 409


def test_only_admins_reach_members_and_settings(school):
    target, api, browser = school.learner.id, school.api(school.instructor), school.client(school.instructor)
    replies = [
        *(
            api.get(f"/api/v1/{path}")
            for path in ("members", f"members/{target}", "audit", "audit/export", "organization/sso")
        ),
        *(api.post(f"/api/v1/{path}") for path in ("members", "members/import", f"members/{target}/reset")),
        *(api.patch(f"/api/v1/{path}") for path in (f"members/{target}", "organization")),
        *(api.delete(f"/api/v1/{path}") for path in (f"members/{target}", "organization/sso")),
        *(browser.get(path) for path in ("/members", f"/members/{target}", "/settings", "/audit", "/audit.csv")),
        *(browser.post(f"/members/{path}") for path in ("add", f"{target}/reset", f"{target}/remove")),
        *(browser.post(f"/settings/{path}") for path in ("sso", "sso/remove")),
    ]
    assert {reply.status_code for reply in replies} == {403}


def test_an_admin_can_do_nothing_to_an_owner_and_cannot_make_one(school):
    admin = hire(school, "alma", "admin")
    api, owner = school.api(admin), f"/api/v1/members/{school.owner.id}"
    school.key(school.owner)
    replies = [
        api.post(f"{owner}/reset"),
        api.patch(owner, {"role": "learner"}),
        api.patch(owner, {"name": "Someone"}),
        api.delete(owner),
        api.delete(f"/api/v1/keys/{school.owner.api_keys.get().id}"),
        api.patch(f"/api/v1/members/{admin.id}", {"role": "owner"}),
        api.post("/api/v1/members", {"email": "new@x.example", "role": "owner"}),
        api.post(f"/api/v1/members/{admin.id}/reset"),
    ]
    assert {reply.status_code for reply in replies} == {403}
    assert api.patch(f"/api/v1/members/{admin.id}", {"role": "operator"}).status_code == 400
    assert "role" in api.post("/api/v1/members/import", {"addresses": "email,role\nn@x.example,owner"}).json()["detail"]


def test_an_admin_who_got_into_an_account_loses_it_when_it_becomes_an_owner(school):
    admin, member = school.api(hire(school, "alma", "admin")), f"/api/v1/members/{school.instructor.id}"
    session = follow(school, admin.post(f"{member}/reset").json()["link"])
    kept_link, key = admin.post(f"{member}/reset").json()["link"], school.api(school.instructor)
    link = school.api(school.owner).patch(member, {"role": "owner"}).json()["link"]
    assert (signed_in(session), signed_in(follow(school, kept_link)), key.get("/api/v1/me").status_code) == (
        None,
        None,
        401,
    )
    assert signed_in(follow(school, link)).role == "owner"


def test_links_that_an_admin_made_end_with_their_role(school):
    admin = hire(school, "alma", "admin")
    link = school.api(admin).post(f"/api/v1/members/{school.learner.id}/reset").json()["link"]
    school.client(school.owner).post(f"/members/{admin.id}", {"name": "Alma", "role": "instructor"})
    assert follow(school, link).reply.status_code == 410


def test_the_last_owner_stays_even_when_two_leave_at_once(school):
    api, address = school.api(school.owner), f"/api/v1/members/{school.owner.id}"
    assert api.delete(address).json()["code"] == api.patch(address, {"role": "admin"}).json()["code"] == "last_owner"
    second = hire(school, "otto", "owner")
    other = school.api(second)
    replies = at_once(lambda: api.delete(address), lambda: other.delete(f"/api/v1/members/{second.id}"))
    assert sorted(reply.status_code for reply in replies) == [204, 409]


def test_removal_ends_everything_at_once_and_adding_again_revives_none_of_it(school):
    leaving, owner = school.instructor, school.api(school.owner)
    sleeping, browser, key, link = (
        school.client(leaving),
        school.client(leaving),
        school.api(leaving),
        sign_in_link(leaving),
    )
    [invited] = invite(school, leaving, "friend@x.example", "instructor")
    school.client(school.owner).post(f"/members/{leaving.id}/remove")
    assert (signed_in(browser), key.get("/api/v1/me").status_code, seats_of(leaving.email)) == (None, 401, {})
    assert [m["id"] for m in owner.get("/api/v1/members?removed=true").json()["results"]] == [str(leaving.id)]
    assert invite(school, school.owner, leaving.email)[0]["result"] == "removed_earlier"

    again = owner.post("/api/v1/members", {"email": leaving.email, "role": "admin"}).json()
    assert (signed_in(sleeping), key.get("/api/v1/me").status_code) == (None, 401)
    assert follow(school, link).reply.status_code == follow(school, invited["link"]).reply.status_code == 410
    assert signed_in(follow(school, again["link"])) == leaving


def test_the_plans_learner_limit_holds_on_every_way_in(school, settings):
    [invited] = invite(school, school.instructor, "early@x.example")
    join_link = make_join_link(school)
    settings.TUTOR_LEARNERS = 3
    api = school.api(school.owner)
    replies = [
        api.post("/api/v1/members", {"email": "new@x.example"}),
        api.post(f"/api/v1/courses/{school.course.id}/invitations", {"addresses": "new@x.example"}),
        api.patch(f"/api/v1/members/{school.instructor.id}", {"role": "learner"}),
    ]
    assert {reply.json()["code"] for reply in replies} == {"quota_exceeded"}
    for link in (invited["link"], join_link):
        assert "limit on learners is 3" in follow(school, link, email="new@x.example").reply.text
    assert Member.objects.count() == 5


def test_no_query_count_grows_with_the_list(school, mailbox):
    api, browser, course = school.api(school.owner), school.client(school.owner), f"/courses/{school.course.id}"

    def queries(size):
        known, new = ("\n".join(f"{kind}{size}-{n}@x.example,A" for n in range(size)) for kind in "kn")
        with CaptureQueriesContext(connection) as captured:
            replies = [
                api.post("/api/v1/members/import", {"addresses": f"email,group\n{known}"}),
                api.post(f"/api/v1{course}/invitations", {"addresses": f"email,group\n{known}\n{new}"}),
                *(api.get(f"/api/v1{path}") for path in ("/members", f"{course}/enrolments", f"{course}/invitations")),
                *(
                    browser.get(path)
                    for path in ("/members", f"{course}/people", f"{course}/people/invitations", "/audit")
                ),
            ]
        assert {reply.status_code for reply in replies} == {200}
        return len(captured)

    queries(1)
    assert queries(12) <= queries(2)


def test_importing_invited_people_seats_them_in_each_course_in_a_fixed_number_of_queries(school):
    api = school.api(school.owner)

    def queries(size):
        courses = [create_course(f"Course {size}-{n}", by=school.instructor) for n in range(size)]
        addresses = [f"person{size}-{n}@x.example" for n in range(size)]
        roster = "email,group\n" + "\n".join(f"{address},Bench {n}" for n, address in enumerate(addresses))
        invite(school, school.instructor, addresses[0], "assistant")
        for course in courses:
            with CaptureQueriesContext(connection) as inviting:
                invite(school, school.instructor, roster, course=course)
            counted = len(inviting)
        with CaptureQueriesContext(connection) as importing:
            api.post("/api/v1/members/import", {"addresses": "\n".join(addresses)})
        assert seats_of(addresses[0]) == {"Pottery 101": "assistant"} | {each.title: "learner" for each in courses}
        last = Member.objects.get(email=addresses[-1])
        assert set(last.enrolments.values_list("course", "groups__course", "groups__name")) == {
            (course.id, course.id, f"Bench {size - 1}") for course in courses
        }
        assert not Invitation.objects.exclude(accepted_by__email=F("email")).exists()
        assert AuditEntry.objects.filter(action="enrolment.created", actor_id=last.id).count() == size
        return counted, len(importing)

    queries(2)
    assert queries(5) == queries(3)
