from django.urls import include, path

from accounts.sso import PROVIDER_ID
from tutor.people.views import course, entering, members, sso

in_course = [
    path("people", course.people, name="people"),
    path("people/invite", course.invite, name="invite"),
    path("people/<uuid:enrolment_id>", course.enrolment, name="enrolment"),
    path("people/<uuid:enrolment_id>/remove", course.unenrol, name="unenrol"),
    path("people/removed", course.removal_list, name="removals"),
    path("people/removed/<uuid:removal_id>/undo", course.let_back_in, name="undo_removal"),
    path("people/invitations", course.invitation_list, name="invitations"),
    path("people/invitations/<uuid:invitation_id>/renew", course.renew, name="renew_invitation"),
    path("people/invitations/<uuid:invitation_id>/withdraw", course.withdraw, name="withdraw_invitation"),
    path("people/join-link", course.make_join_link, name="make_join_link"),
    path("people/join-link/revoke", course.revoke_join_link, name="revoke_join_link"),
]

urlpatterns = [
    path("courses/<uuid:course_id>/", include(in_course)),
    path("members", members.member_list, name="members"),
    path("members/add", members.add, name="add_members"),
    path("members/<uuid:member_id>", members.details, name="member"),
    path("members/<uuid:member_id>/reset", members.reset, name="reset_member"),
    path("members/<uuid:member_id>/remove", members.remove, name="remove_member"),
    path("invitation/<token>", entering.invitation, name="invitation"),
    path("join/<token>", entering.join, name="join"),
    path("accounts/sso", sso.start, name="sso_start"),
    path("accounts/sso/callback", sso.finish, {"provider_id": PROVIDER_ID}, name="openid_connect_callback"),
]
