from typing import Any
from uuid import UUID

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.models import Scope
from accounts.roles import require_admin
from tutor.courses.access import instructor_seat_in
from tutor.integrations.lti import entering, platforms
from tutor.integrations.lti.products import own_addresses
from tutor.integrations.models import LmsCourse, Platform
from tutor.site.rest import Endpoint


class ToolAddressesSerializer(serializers.Serializer[Any]):
    domain = serializers.CharField()
    login_url = serializers.CharField()
    launch_url = serializers.CharField(help_text="Both the target link and the redirect address.")
    key_set_url = serializers.CharField()
    canvas_url = serializers.CharField(help_text="The whole configuration, as Canvas reads it.")


class PlatformSerializer(serializers.ModelSerializer[Platform]):
    class Meta:
        model = Platform
        fields = ["id", "product", "issuer", "client_id", "deployment_ids", "auth_url", "key_set_url", "created_at"]


class LmsCourseSerializer(serializers.ModelSerializer[LmsCourse]):
    course_id = serializers.UUIDField(allow_null=True, help_text="The course that its launches open.")

    class Meta:
        model = LmsCourse
        fields = ["id", "deployment_id", "context_id", "title", "course_id", "created_at"]
        read_only_fields = ["deployment_id", "context_id", "title"]
        validators: list[Any] = []


class BarredSerializer(serializers.Serializer[Any]):
    id = serializers.UUIDField(help_text="The removed member's.")
    name = serializers.CharField(allow_blank=True)


@extend_schema(tags=["lms"])
class LmsEndpoint(Endpoint):
    scope = Scope.MANAGE


class ToolAddresses(LmsEndpoint):
    @extend_schema(operation_id="get_tool_addresses", responses=ToolAddressesSerializer)
    def get(self, request: Request) -> Response:
        """What to enter in an LMS."""
        require_admin(self.member)
        return Response(own_addresses())


class PlatformList(LmsEndpoint):
    @extend_schema(operation_id="list_platforms", responses=PlatformSerializer(many=True))
    def get(self, request: Request) -> Response:
        return self.page_of(platforms.platforms_seen_by(self.member), PlatformSerializer)

    @extend_schema(operation_id="register_platform", request=PlatformSerializer, responses={201: PlatformSerializer})
    def post(self, request: Request) -> Response:
        """Addresses that are left out are the usual ones for the product. The key set is fetched and checked."""
        saved = platforms.save_platform(Platform(), by=require_admin(self.member), **self.validated(PlatformSerializer))
        return Response(PlatformSerializer(saved).data, 201)


class PlatformDetail(LmsEndpoint):
    serializer_class = PlatformSerializer

    @extend_schema(operation_id="get_platform")
    def get(self, request: Request, platform_id: UUID) -> Response:
        return Response(PlatformSerializer(platforms.platform_seen_by(self.member, platform_id)).data)

    @extend_schema(operation_id="update_platform")
    def patch(self, request: Request, platform_id: UUID) -> Response:
        """The issuer cannot change."""
        platform = platforms.platform_seen_by(self.member, platform_id)
        platforms.save_platform(platform, by=self.member, **self.validated(PlatformSerializer, partial=True))
        return Response(PlatformSerializer(platform).data)

    @extend_schema(operation_id="remove_platform")
    def delete(self, request: Request, platform_id: UUID) -> Response:
        platforms.remove_platform(platforms.platform_seen_by(self.member, platform_id), by=self.member)
        return Response(status=204)


class LmsCourseList(LmsEndpoint):
    @extend_schema(operation_id="list_lms_courses", responses=LmsCourseSerializer(many=True))
    def get(self, request: Request, platform_id: UUID) -> Response:
        """Those from which someone has launched."""
        platform = platforms.platform_seen_by(self.member, platform_id)
        return self.page_of(platforms.lms_courses_of(platform), LmsCourseSerializer)


class LmsCourseDetail(LmsEndpoint):
    @extend_schema(operation_id="connect_lms_course", request=LmsCourseSerializer, responses=LmsCourseSerializer)
    def put(self, request: Request, platform_id: UUID, lms_course_id: UUID) -> Response:
        lms_course = platforms.lms_course_seen_by(self.member, platform_id, lms_course_id)
        course_id = self.validated(LmsCourseSerializer)["course_id"]
        entering.connect(lms_course, course_id and instructor_seat_in(self.member, course_id).course, by=self.member)
        return Response(LmsCourseSerializer(lms_course).data)


class BarredList(LmsEndpoint):
    @extend_schema(operation_id="list_barred", responses=BarredSerializer(many=True))
    def get(self, request: Request, platform_id: UUID) -> Response:
        """Removed members, whose launches are refused."""
        platform = platforms.platform_seen_by(self.member, platform_id)
        return self.page_of(platforms.barred_from(platform), BarredSerializer)


class BarredDetail(LmsEndpoint):
    @extend_schema(operation_id="lift_bar", responses={204: None})
    def delete(self, request: Request, platform_id: UUID, barred_id: UUID) -> Response:
        """Their next launch makes a new account."""
        platforms.lift_bar(platforms.platform_seen_by(self.member, platform_id), barred_id, by=self.member)
        return Response(status=204)
