from typing import Any
from uuid import UUID

from django.conf import settings
from django.core.exceptions import PermissionDenied
from django.http import HttpResponse
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.parsers import JSONParser
from rest_framework.request import Request

from accounts.models import Scope
from tenants.context import current_organization
from tutor.courses.access import own_seat_in
from tutor.site.rest import Endpoint


class AudienceSerializer(serializers.Serializer[Any]):
    as_member = serializers.CharField(default=None)


@extend_schema(exclude=True)
class Mcp(Endpoint):
    """Each message is an API call like any other: its key is checked and counted before the SDK sees it."""

    idempotent = False
    parser_classes = [JSONParser]

    def scope_for(self, method: str | None) -> str:
        """Either lets a client in. Each tool then needs its own."""
        return Scope.READ if Scope.READ in self.api_key.scopes else Scope.ASK

    def post(self, request: Request, course_id: UUID) -> HttpResponse:
        # The SDK is slow to import and large, so a server that gets no MCP call never loads it.
        from tutor.integrations.mcp.server import Caller, reply_to

        organization = current_organization()
        if request.headers.get("Origin") not in (None, settings.TUTOR_URL, organization.url):
            raise PermissionDenied("Pages of other sites may not call this server.")
        seat = own_seat_in(self.member, course_id)
        caller = Caller(organization, seat, self.api_key.scopes, self.filters(AudienceSerializer)["as_member"])
        return reply_to(request, caller)
