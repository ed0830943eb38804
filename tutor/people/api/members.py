from uuid import UUID

from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.credentials import reset_sign_in
from accounts.models import Member, Scope
from accounts.profile import rename
from accounts.roles import require_admin, roles_given_by
from tenants.problems import Conflict
from tutor.people import members, rosters
from tutor.people.api import serializers
from tutor.people.outcomes import Result
from tutor.site.rest import Endpoint


class PeopleEndpoint(Endpoint):
    scope = Scope.MANAGE
    secret_fields = frozenset({"link", "url"})


def with_link(member: Member | None, link: str | None, status: int = 200) -> Response:
    return Response(serializers.MemberWithLinkSerializer(member, context={"link": link}).data, status)


class Me(Endpoint):
    @extend_schema(responses=serializers.MemberSerializer)
    def get(self, request: Request) -> Response:
        """The member whom the key belongs to."""
        return Response(serializers.MemberSerializer(self.member).data)

    @extend_schema(request=serializers.OwnNameSerializer, responses=serializers.MemberSerializer)
    def patch(self, request: Request) -> Response:
        rename(self.member, self.validated(serializers.OwnNameSerializer).get("name", self.member.name), by=self.member)
        return self.get(request)


class MemberList(PeopleEndpoint):
    @extend_schema(parameters=[serializers.MemberSearchSerializer], responses=serializers.MemberSerializer(many=True))
    def get(self, request: Request) -> Response:
        found = members.find_members(by=self.member, **self.filters(serializers.MemberSearchSerializer))
        return self.page_of(found, serializers.MemberSerializer)

    @extend_schema(request=serializers.NewMemberSerializer, responses={201: serializers.MemberWithLinkSerializer})
    def post(self, request: Request) -> Response:
        """Make an account, or restore a removed one. The person gets a link to choose a password."""
        require_admin(self.member)
        body = self.validated(serializers.NewMemberSerializer)
        person = rosters.Person(body["email"].lower(), body.get("name", ""))
        [outcome] = members.add_members([person], body["role"], by=self.member)
        if outcome.result == Result.ALREADY_THERE:
            raise Conflict("There is already a member with this address.")
        return with_link(outcome.member, outcome.link, 201)


class MemberImport(PeopleEndpoint):
    @extend_schema(request=serializers.MemberRosterSerializer, responses=serializers.OutcomesSerializer)
    def post(self, request: Request) -> Response:
        """Add everyone on a list. Present members are left as they are."""
        require_admin(self.member)
        body = self.validated(serializers.MemberRosterSerializer)
        roster = rosters.read(body["source"], roles_given_by(self.member))
        outcomes = members.add_members(roster.people, body["role"], by=self.member)
        return Response(serializers.OutcomesSerializer({"results": outcomes, "skipped": roster.skipped}).data)


class MemberDetail(PeopleEndpoint):
    @extend_schema(responses=serializers.MemberSerializer)
    def get(self, request: Request, member_id: UUID) -> Response:
        return Response(serializers.MemberSerializer(members.member_seen_by(self.member, member_id)).data)

    @extend_schema(request=serializers.MemberChangeSerializer, responses=serializers.MemberWithLinkSerializer)
    def patch(self, request: Request, member_id: UUID) -> Response:
        """Making someone an owner, or promoting an unconfirmed account, ends its password and keys and makes a link."""
        member = members.member_seen_by(self.member, member_id)
        link = members.change_member(member, by=self.member, **self.validated(serializers.MemberChangeSerializer))
        return with_link(member, link)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, member_id: UUID) -> Response:
        """Remove a member. Their sign-ins, keys and enrolments end at once."""
        members.remove_member(members.member_seen_by(self.member, member_id), by=self.member)
        return Response(status=204)


class MemberReset(PeopleEndpoint):
    @extend_schema(request=serializers.ResetSerializer, responses=serializers.MemberWithLinkSerializer)
    def post(self, request: Request, member_id: UUID) -> Response:
        """Give a member a link to choose a new password."""
        member = members.member_seen_by(self.member, member_id)
        return with_link(member, reset_sign_in(member, by=self.member, **self.validated(serializers.ResetSerializer)))
