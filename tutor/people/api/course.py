from uuid import UUID

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from tutor.courses.access import instructor_seat_in
from tutor.courses.models import CourseRole
from tutor.people import enrolments, invitations, joining, removals, rosters
from tutor.people.api import serializers
from tutor.people.api.members import PeopleEndpoint
from tutor.people.models import JoinLink


class EnrolmentList(PeopleEndpoint):
    @extend_schema(parameters=[serializers.SearchSerializer], responses=serializers.EnrolmentSerializer(many=True))
    def get(self, request: Request, course_id: UUID) -> Response:
        course = instructor_seat_in(self.member, course_id).course
        found = enrolments.find_enrolments(course, **self.filters(serializers.SearchSerializer))
        return self.page_of(found, serializers.EnrolmentSerializer)

    @extend_schema(request=serializers.NewEnrolmentSerializer, responses={201: serializers.EnrolmentSerializer})
    def post(self, request: Request, course_id: UUID) -> Response:
        """Enrol a member by id. To add people by address, invite them."""
        seat = instructor_seat_in(self.member, course_id)
        enrolment = enrolments.enrol(seat, **self.validated(serializers.NewEnrolmentSerializer))
        return Response(serializers.EnrolmentSerializer(enrolment).data, 201)


class EnrolmentDetail(PeopleEndpoint):
    @extend_schema(responses=serializers.EnrolmentSerializer)
    def get(self, request: Request, course_id: UUID, enrolment_id: UUID) -> Response:
        enrolment = enrolments.enrolment_in(instructor_seat_in(self.member, course_id), enrolment_id)
        return Response(serializers.EnrolmentSerializer(enrolment).data)

    @extend_schema(request=serializers.EnrolmentChangeSerializer, responses=serializers.EnrolmentSerializer)
    def patch(self, request: Request, course_id: UUID, enrolment_id: UUID) -> Response:
        seat = instructor_seat_in(self.member, course_id)
        enrolment = enrolments.enrolment_in(seat, enrolment_id)
        enrolments.change_enrolment(seat, enrolment, **self.validated(serializers.EnrolmentChangeSerializer))
        return Response(serializers.EnrolmentSerializer(enrolment).data)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, course_id: UUID, enrolment_id: UUID) -> Response:
        """Neither a join link nor an LMS launch gives the seat back."""
        seat = instructor_seat_in(self.member, course_id)
        enrolments.unenrol(seat, enrolments.enrolment_in(seat, enrolment_id))
        return Response(status=204)


class RemovalList(PeopleEndpoint):
    @extend_schema(responses=serializers.RemovalSerializer(many=True))
    def get(self, request: Request, course_id: UUID) -> Response:
        """Those whom staff took out of the course, and have not enrolled since."""
        removed = removals.removed_from(instructor_seat_in(self.member, course_id).course)
        return self.page_of(removed, serializers.RemovalSerializer)


class RemovalUndoing(PeopleEndpoint):
    @extend_schema(request=None, responses={201: serializers.EnrolmentSerializer})
    def post(self, request: Request, course_id: UUID, removal_id: UUID) -> Response:
        """Enrol them again, with the role and groups that they had."""
        enrolment = enrolments.let_back_in(instructor_seat_in(self.member, course_id), removal_id)
        return Response(serializers.EnrolmentSerializer(enrolment).data, 201)


class InvitationList(PeopleEndpoint):
    @extend_schema(responses=serializers.InvitationSerializer(many=True))
    def get(self, request: Request, course_id: UUID) -> Response:
        """The invitations that have not been accepted."""
        waiting = invitations.waiting_in(instructor_seat_in(self.member, course_id).course)
        return self.page_of(waiting, serializers.InvitationSerializer)

    @extend_schema(request=serializers.CourseRosterSerializer, responses=serializers.OutcomesSerializer)
    def post(self, request: Request, course_id: UUID) -> Response:
        """Invite everyone on a list. Members with a confirmed address are enrolled at once."""
        seat = instructor_seat_in(self.member, course_id)
        body = self.validated(serializers.CourseRosterSerializer)
        roster = rosters.read(body["source"], list(CourseRole))
        outcomes = invitations.invite(seat, roster.people, body["role"])
        return Response(serializers.OutcomesSerializer({"results": outcomes, "skipped": roster.skipped}).data)


class InvitationDetail(PeopleEndpoint):
    @extend_schema(responses={204: None})
    def delete(self, request: Request, course_id: UUID, invitation_id: UUID) -> Response:
        invitations.withdraw(instructor_seat_in(self.member, course_id), invitation_id)
        return Response(status=204)


class InvitationRenewal(PeopleEndpoint):
    @extend_schema(request=None, responses=serializers.OutcomeSerializer)
    def post(self, request: Request, course_id: UUID, invitation_id: UUID) -> Response:
        """Make a new link. The earlier one stops working."""
        outcome = invitations.renew(instructor_seat_in(self.member, course_id), invitation_id)
        return Response(serializers.OutcomeSerializer(outcome).data)


class JoinLinkDetail(PeopleEndpoint):
    @extend_schema(responses=serializers.JoinLinkSerializer)
    def get(self, request: Request, course_id: UUID) -> Response:
        link = get_object_or_404(JoinLink, course=instructor_seat_in(self.member, course_id).course)
        return Response(serializers.JoinLinkSerializer(link).data)

    @extend_schema(request=serializers.JoinLinkSerializer, responses={201: serializers.JoinLinkSerializer})
    def post(self, request: Request, course_id: UUID) -> Response:
        """Make the course's join link. An earlier one stops working."""
        seat = instructor_seat_in(self.member, course_id)
        link = joining.make_join_link(seat, **self.validated(serializers.JoinLinkSerializer))
        return Response(serializers.JoinLinkSerializer(link).data, 201)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, course_id: UUID) -> Response:
        joining.revoke_join_link(instructor_seat_in(self.member, course_id))
        return Response(status=204)
