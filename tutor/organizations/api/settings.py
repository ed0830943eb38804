from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.permissions import SAFE_METHODS
from rest_framework.request import Request
from rest_framework.response import Response

from accounts import sso
from accounts.models import Scope, SingleSignOn
from accounts.roles import require_admin
from tenants.context import current_organization
from tenants.models import Organization
from tutor.organizations.preferences import FIELDS, change_settings
from tutor.site.rest import Endpoint


class OrganizationSerializer(serializers.ModelSerializer[Organization]):
    url = serializers.CharField(read_only=True)

    class Meta:
        model = Organization
        fields = ["id", "slug", "url", *FIELDS]
        read_only_fields = ["slug"]


class SingleSignOnSerializer(serializers.ModelSerializer[SingleSignOn]):
    client_secret = serializers.CharField(
        write_only=True, required=False, max_length=1000, help_text="Leave it out to keep the stored one."
    )
    redirect_uri = serializers.SerializerMethodField(help_text="Register this with the provider.")

    class Meta:
        model = SingleSignOn
        fields = [
            "name",
            "issuer",
            "client_id",
            "client_secret",
            "domains",
            "admit_new",
            "required",
            "speaks_for_owners",
            "redirect_uri",
        ]

    def get_redirect_uri(self, configuration: SingleSignOn) -> str:
        return sso.redirect_address()


class OrganizationDetail(Endpoint):
    def scope_for(self, method: str | None) -> str:
        return Scope.READ if method in SAFE_METHODS else Scope.MANAGE

    @extend_schema(responses=OrganizationSerializer)
    def get(self, request: Request) -> Response:
        return Response(OrganizationSerializer(current_organization()).data)

    @extend_schema(request=OrganizationSerializer, responses=OrganizationSerializer)
    def patch(self, request: Request) -> Response:
        changed = change_settings(by=require_admin(self.member), **self.validated(OrganizationSerializer, partial=True))
        return Response(OrganizationSerializer(changed).data)


class SingleSignOnDetail(Endpoint):
    scope = Scope.MANAGE

    @extend_schema(responses=SingleSignOnSerializer)
    def get(self, request: Request) -> Response:
        require_admin(self.member)
        return Response(SingleSignOnSerializer(get_object_or_404(SingleSignOn)).data)

    @extend_schema(request=SingleSignOnSerializer, responses=SingleSignOnSerializer)
    def put(self, request: Request) -> Response:
        """Set up single sign-on. The issuer's discovery document is fetched and checked."""
        saved = sso.configure_sso(by=require_admin(self.member), **self.validated(SingleSignOnSerializer))
        return Response(SingleSignOnSerializer(saved).data)

    @extend_schema(responses={204: None})
    def delete(self, request: Request) -> Response:
        sso.remove_sso(by=self.member)
        return Response(status=204)
