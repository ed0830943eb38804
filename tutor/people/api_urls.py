from django.urls import path

from tutor.people.api import course, members

urlpatterns = [
    path("me", members.Me.as_view()),
    path("members", members.MemberList.as_view()),
    path("members/import", members.MemberImport.as_view()),
    path("members/<uuid:member_id>", members.MemberDetail.as_view()),
    path("members/<uuid:member_id>/reset", members.MemberReset.as_view()),
    path("courses/<uuid:course_id>/enrolments", course.EnrolmentList.as_view()),
    path("courses/<uuid:course_id>/enrolments/<uuid:enrolment_id>", course.EnrolmentDetail.as_view()),
    path("courses/<uuid:course_id>/removals", course.RemovalList.as_view()),
    path("courses/<uuid:course_id>/removals/<uuid:removal_id>/undo", course.RemovalUndoing.as_view()),
    path("courses/<uuid:course_id>/invitations", course.InvitationList.as_view()),
    path("courses/<uuid:course_id>/invitations/<uuid:invitation_id>", course.InvitationDetail.as_view()),
    path("courses/<uuid:course_id>/invitations/<uuid:invitation_id>/renew", course.InvitationRenewal.as_view()),
    path("courses/<uuid:course_id>/join-link", course.JoinLinkDetail.as_view()),
]
