from uuid import UUID

from django.http import HttpResponseBase
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.models import Scope
from tenants.context import current_organization
from tutor.people.members import member_seen_by
from tutor.privacy import deletion, erasure, retention
from tutor.privacy.models import LONGEST_RETENTION, Keeping
from tutor.privacy.organization_export import export_organization
from tutor.privacy.own_export import export_own_data
from tutor.site.fields import Text
from tutor.site.rest import Endpoint

ZIP = {(200, "application/zip"): OpenApiTypes.BINARY}


class RetentionSerializer(serializers.Serializer[Keeping]):
    conversation_days = serializers.IntegerField(
        min_value=1,
        max_value=LONGEST_RETENTION,
        allow_null=True,
        help_text="How long each question and its answer are kept. Null: until their member deletes them.",
    )


class PrivacySerializer(RetentionSerializer):
    delete_at = serializers.DateTimeField(allow_null=True, help_text="When the organization will be deleted.")
    staff_see_names = serializers.SerializerMethodField()

    def get_staff_see_names(self, keeping: Keeping) -> bool:
        return current_organization().staff_see_names


class DeletionSerializer(serializers.Serializer[None]):
    confirm = Text(max_length=100, help_text="The organization's slug.")


@extend_schema(tags=["privacy"])
class PrivacyFacts(Endpoint):
    scope = Scope.READ

    @extend_schema(operation_id="get_privacy", responses=PrivacySerializer)
    def get(self, request: Request) -> Response:
        """How long conversations are kept, and whether staff see who asked. Any member may know."""
        return Response(PrivacySerializer(Keeping.current()).data)


@extend_schema(tags=["privacy"])
class Managing(Endpoint):
    scope = Scope.MANAGE


class OwnExport(Managing):
    @extend_schema(operation_id="export_own_data", responses=ZIP)
    def get(self, request: Request) -> HttpResponseBase:
        """All that is stored about the key's member."""
        return export_own_data(self.member)


class OwnHistory(Managing):
    @extend_schema(operation_id="erase_own_history", responses={204: None})
    def delete(self, request: Request) -> Response:
        """Erase your conversations and practice, and keep your account."""
        erasure.erase_history(self.member)
        return Response(status=204)


class MemberErasure(Managing):
    idempotent = False

    @extend_schema(operation_id="erase_member", request=None, responses={204: None})
    def post(self, request: Request, member_id: UUID) -> Response:
        """Delete an account for good, with its conversations and practice: your own or, for an admin, another's."""
        member = self.member if member_id == self.member.id else member_seen_by(self.member, member_id)
        erasure.erase_member(member, by=self.member)
        return Response(status=204)


class Retention(Managing):
    @extend_schema(operation_id="set_retention", request=RetentionSerializer, responses=PrivacySerializer)
    def put(self, request: Request) -> Response:
        """For admins. Older questions are deleted within the hour."""
        retention.set_retention(self.validated(RetentionSerializer)["conversation_days"], by=self.member)
        return Response(PrivacySerializer(Keeping.current()).data)


class OrganizationExport(Managing):
    @extend_schema(operation_id="export_organization", responses=ZIP)
    def get(self, request: Request) -> HttpResponseBase:
        """For owners: every table, and the original files."""
        return export_organization(by=self.member)


class OrganizationDeletion(Managing):
    @extend_schema(operation_id="delete_organization", request=DeletionSerializer, responses={202: PrivacySerializer})
    def post(self, request: Request) -> Response:
        """For owners. It is deleted at `delete_at`, and works as before until then."""
        deletion.request_deletion(self.validated(DeletionSerializer)["confirm"], by=self.member)
        return Response(PrivacySerializer(Keeping.current()).data, status=202)

    @extend_schema(operation_id="cancel_organization_deletion", responses={204: None})
    def delete(self, request: Request) -> Response:
        deletion.cancel_deletion(by=self.member)
        return Response(status=204)
