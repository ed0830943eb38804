from datetime import timedelta

from django.contrib.sessions.models import Session
from django.utils import timezone

from accounts.links import sign_in_link
from accounts.models import Link
from tenants.chores import run_due
from tenants.models import Chore
from tests.billing.spending import set_account
from tutor.courses.access import instructor_seat_in
from tutor.people.joining import make_join_link
from tutor.people.models import Invitation, MailCount


def invite(school, *names):
    addresses = ", ".join(f"{name}@north.example" for name in names)
    return school.api(school.instructor).post(
        f"/api/v1/courses/{school.course.id}/invitations", {"addresses": addresses}
    )


def test_what_has_expired_is_purged_and_the_rest_is_kept(school, monkeypatch):
    def on_day(day):
        monkeypatch.setattr(timezone, "now", lambda: start + timedelta(days=day))
        run_due(timezone.now())
        return Link.objects.count(), Session.objects.count(), Invitation.objects.count()

    sign_in_link(school.learner)
    school.client(school.learner)
    invite(school, "ada", "bo")
    Invitation.objects.filter(email="bo@north.example").update(accepted_by=school.visitor)
    start = timezone.now()

    assert [on_day(day) for day in (0, 2, 20, 50)] == [(1, 1, 2), (0, 1, 2), (0, 0, 2), (0, 0, 1)]
    assert not Chore.objects.filter(function__regex="purge_(links|sessions|invitations)").exists()


def test_a_trial_can_send_little_mail_by_any_door(school, mailbox, settings):
    settings.BILLING_ON, settings.TRIAL_DAILY_MAIL = True, 3
    set_account(school, trial_ends_at=timezone.now() + timedelta(days=14))
    admin = school.api(school.owner)
    invite(school, "a", "b")

    refused = invite(school, "c", "d")
    assert (refused.status_code, refused.json()["code"]) == (429, "mail_limit")
    assert "has 1 of its 3 left" in refused.json()["detail"]
    assert (len(mailbox), Invitation.objects.count()) == (2, 2)

    invite(school, "victor")
    join = make_join_link(instructor_seat_in(school.instructor, school.course.id))
    school.client().post(join.url, {"email": "e@north.example"})
    assert admin.post("/api/v1/members", {"email": "f@north.example"}).status_code == 429
    assert len(mailbox) == 3

    MailCount.objects.update(day=timezone.now().date() - timedelta(days=1))
    invite(school, "c", "d")
    assert len(mailbox) == 5
