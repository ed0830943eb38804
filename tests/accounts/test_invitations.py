from datetime import timedelta

from django.core.files.uploadedfile import SimpleUploadedFile
from django.utils import timezone

from accounts.models import Member
from tests.accounts.steps import (
    at_once,
    follow,
    invite,
    link_in,
    make_join_link,
    path_of,
    seats_of,
    second_course,
    sign_in,
    signed_in,
)
from tests.database import execute
from tutor.people.models import Invitation, JoinLink

ADA = "ada@x.example"


def test_a_roster_enrols_members_invites_the_rest_and_can_be_sent_again(school):
    content = f"Name;E-mail;Role;Section\nAda;{ADA};TA;Lab 1\nV;{school.visitor.email};Student;lab 1|Lab 2\nNo one;;;\n"
    browser, address = school.client(school.instructor), f"/courses/{school.course.id}/people/invite"

    def upload():
        return browser.post(address, {"role": "learner", "file": SimpleUploadedFile("class.csv", content.encode())})

    first, second = upload(), upload()
    assert [o.result for o in first.context["outcomes"]] == ["invited", "added"]
    assert [o.result for o in second.context["outcomes"]] == ["already_invited", "already_there"]
    assert first.context["skipped"] == ["Line 4: there is no email address."]
    assert not Member.objects.filter(email=ADA).exists()
    link = link_in(first.text)
    assert "Join <bdi>Pottery 101</bdi>" in school.client().get(path_of(link)).text
    ada = signed_in(follow(school, link))
    assert (ada.role, seats_of(ADA)) == ("learner", {"Pottery 101": "assistant"})
    assert [group.name for group in ada.enrolments.get().groups.all()] == ["Lab 1"]
    assert school.visitor.enrolments.get().groups.count() == 2
    assert follow(school, link).reply.status_code == 410


def test_a_second_list_adds_to_a_waiting_invitation_and_takes_nothing_from_it(school):
    invite(school, school.instructor, f"email,role,group\n{ADA},TA,Lab 1")
    [second] = invite(school, school.instructor, f"email,group\n{ADA},Lab 2")
    [third] = invite(school, school.instructor, ADA)

    assert third["result"] == "already_invited"
    seat = signed_in(follow(school, second["link"])).enrolments.get()
    assert (seat.role, {group.name for group in seat.groups.all()}) == ("assistant", {"Lab 1", "Lab 2"})


def test_one_invitation_opened_twice_at_once_makes_one_account(school):
    [invited] = invite(school, school.instructor, ADA)
    browsers = at_once(*[lambda: follow(school, invited["link"])] * 2)
    assert sorted(bool(signed_in(browser)) for browser in browsers) == [False, True]


def test_inviting_a_member_gives_the_instructor_no_link_and_lowers_no_role(school):
    results = invite(school, school.instructor, f"{school.owner.email} {school.visitor.email} {school.assistant.email}")
    assert [(r["result"], r["link"]) for r in results] == [("added", None), ("added", None), ("already_there", None)]
    assert seats_of(school.assistant.email) == {"Pottery 101": "assistant"}


def test_a_kept_link_does_not_open_an_account_that_has_since_gained_rights(school):
    [kept] = invite(school, school.instructor, ADA)
    school.api(school.owner).post("/api/v1/members", {"email": ADA, "role": "admin"})
    assert not signed_in(follow(school, kept["link"]))
    assert seats_of(ADA) == {"Pottery 101": "learner"}


def test_an_instructors_link_does_not_open_another_courses_learner(school):
    weaving, tomas = second_course(school)
    ada = follow(school, invite(school, tomas, ADA, course=weaving)[0]["link"])
    [invited] = invite(school, school.instructor, ADA)
    assert not signed_in(follow(school, invited["link"], password="the instructor's own", again="the instructor's own"))
    school.client(school.instructor).post(path_of(invited["link"]))
    assert seats_of(ADA) == {"Weaving": "learner"}
    ada.post(path_of(invited["link"]))
    assert seats_of(ADA) == {"Weaving": "learner", "Pottery 101": "learner"}


def test_an_instructor_who_opens_their_own_link_gets_that_seat_and_loses_it_on_promotion(school):
    weaving, tomas = second_course(school)
    invite(school, tomas, ADA, "assistant", weaving)
    impostor = follow(school, invite(school, school.instructor, ADA)[0]["link"])
    account, key = signed_in(impostor), school.api(Member.objects.get(email=ADA))
    assert (
        school.api(tomas).post(f"/api/v1/courses/{weaving.id}/enrolments", {"member_id": account.id}).status_code == 409
    )
    assert seats_of(ADA) == {"Pottery 101": "learner"}

    link = school.api(school.owner).patch(f"/api/v1/members/{account.id}", {"role": "admin"}).json()["link"]
    assert (signed_in(impostor), signed_in(sign_in(school, ADA)), key.get("/api/v1/me").status_code) == (
        None,
        None,
        401,
    )
    assert signed_in(follow(school, link)).role == "admin"
    assert seats_of(ADA) == {"Pottery 101": "learner", "Weaving": "assistant"}


def test_claiming_an_address_at_a_join_link_inherits_none_of_its_invitations(school):
    weaving, tomas = second_course(school)
    impostor = follow(school, make_join_link(school), email=ADA)
    enrolment = signed_in(impostor).enrolments.get()
    invite(school, tomas, ADA, "assistant", weaving)
    invite(school, school.instructor, ADA, "assistant")
    promotion = school.api(school.instructor).patch(
        f"/api/v1/courses/{school.course.id}/enrolments/{enrolment.id}", {"role": "assistant"}
    )
    assert (promotion.status_code, seats_of(ADA)) == (409, {"Pottery 101": "learner"})
    assert "Unconfirmed" in school.client(school.instructor).get(f"/courses/{school.course.id}/people").text

    [from_admin] = invite(school, school.owner, ADA, "instructor")
    assert signed_in(follow(school, from_admin["link"])).email_confirmed
    assert not signed_in(impostor)
    assert seats_of(ADA) == {"Pottery 101": "instructor", "Weaving": "assistant"}


def test_a_join_link_refuses_an_address_that_has_an_account_or_an_invitation(school):
    invite(school, school.instructor, ADA)
    link = make_join_link(school)
    for taken in (ADA, school.owner.email.upper()):
        browser = follow(school, link, email=taken)
        assert "has an account or an invitation" in browser.reply.text
        assert not signed_in(browser)


def test_with_mail_on_links_go_only_to_the_mailbox(school, mailbox):
    weaving, tomas = second_course(school)
    assert invite(school, tomas, ADA, course=weaving)[0]["link"] is None
    link = make_join_link(school)
    assert not signed_in(follow(school, link, email=ADA))
    assert not signed_in(follow(school, link, email=school.visitor.email))
    assert seats_of(school.visitor.email) == {}
    assert [message.to for message in mailbox] == [[ADA], [ADA], [school.visitor.email]]
    assert not signed_in(follow(school, link_in(mailbox[2].body)))
    assert signed_in(follow(school, link_in(mailbox[1].body))).email_confirmed
    assert seats_of(ADA) == {"Pottery 101": "learner", "Weaving": "learner"}


def test_a_join_link_is_stored_encrypted_and_can_be_replaced_revoked_or_expire(school):
    browser, people = school.client(school.instructor), f"/courses/{school.course.id}/people"
    replaced = make_join_link(school)
    link = link_in(browser.post(f"{people}/join-link", {"expires_at": 7}, follow=True).text)
    assert link[-48:] not in str(execute(f"TABLE {JoinLink._meta.db_table}"))
    for member in (school.visitor, school.assistant):
        school.client(member).post(path_of(link))
    assert (seats_of(school.visitor.email), seats_of(school.assistant.email)) == (
        {"Pottery 101": "learner"},
        {"Pottery 101": "assistant"},
    )
    browser.post(f"{people}/join-link/revoke")
    expired = make_join_link(school)
    JoinLink.objects.update(expires_at=timezone.now())
    assert {school.client().get(path_of(dead)).status_code for dead in (replaced, link, expired)} == {410}


def test_invitations_expire_and_can_be_renewed_or_withdrawn(school):
    api, address = school.api(school.instructor), f"/api/v1/courses/{school.course.id}/invitations"
    [first] = invite(school, school.instructor, ADA)
    Invitation.objects.update(expires_at=timezone.now() - timedelta(seconds=1))
    [waiting] = api.get(address).json()["results"]

    def status(link):
        return school.client().get(path_of(link)).status_code

    assert status(first["link"]) == 410
    second = api.post(f"{address}/{waiting['id']}/renew").json()["link"]
    assert (status(first["link"]), status(second)) == (410, 200)
    assert api.delete(f"{address}/{waiting['id']}").status_code == 204
    assert status(second) == 410


def test_an_instructors_invitations_end_when_they_stop_teaching_the_course(school):
    [invited] = invite(school, school.instructor, ADA, "instructor")
    address = f"/api/v1/courses/{school.course.id}/enrolments/{school.instructor.enrolments.get().id}"
    assert "only instructor" in school.api(school.instructor).delete(address).json()["detail"]
    assert school.api(school.owner).patch(address, {"role": "assistant"}).json()["role"] == "assistant"
    assert follow(school, invited["link"]).reply.status_code == 410


def test_enrolments_are_made_changed_and_removed_by_the_courses_instructors_only(school):
    weaving, tomas = second_course(school)
    own, foreign = school.course.groups.create(name="Lab"), weaving.groups.create(name="Lab")
    api, course = school.api(school.instructor), f"/courses/{school.course.id}"
    new = {"member_id": school.visitor.id, "group_ids": [own.id]}
    assert api.post(f"/api/v1{course}/enrolments", new | {"group_ids": [foreign.id]}).status_code == 400
    made = api.post(f"/api/v1{course}/enrolments", new).json()
    assert (made["role"], made["group_ids"]) == ("learner", [str(own.id)])
    address = f"/api/v1{course}/enrolments/{made['id']}"
    for member, status in ((school.assistant, 403), (school.learner, 403), (tomas, 404)):
        replies = [school.api(member).delete(address), school.client(member).get(f"{course}/people")]
        replies += [
            school.api(member).post(f"/api/v1{course}/{path}") for path in ("invitations", "join-link", "enrolments")
        ]
        assert {reply.status_code for reply in replies} == {status}
    assert school.api(tomas).delete(f"/api/v1/courses/{weaving.id}/enrolments/{made['id']}").status_code == 404

    browser = school.client(school.instructor)
    browser.post(f"{course}/people/{made['id']}", {"role": "assistant"})
    assert api.get(address).json() == made | {"role": "assistant", "group_ids": []}
    browser.post(f"{course}/people/{made['id']}/remove")
    assert seats_of(school.visitor.email) == {}
