from typing import Any

from django.http import HttpResponseBase
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from accounts import audit
from accounts.models import AuditEntry, Scope
from tutor.organizations.audit_export import export_audit_log
from tutor.site.fields import Text
from tutor.site.rest import Endpoint


class AuditEntrySerializer(serializers.ModelSerializer[AuditEntry]):
    class Meta:
        model = AuditEntry
        fields = read_only_fields = ["id", "created_at", "actor_id", "action", "target", "details"]


class AuditSearchSerializer(serializers.Serializer[Any]):
    action = Text(required=False, allow_blank=True, max_length=60, help_text="An action, or its start, such as `key.`")
    member = serializers.UUIDField(required=False, help_text="What this member did, or had done to them.")
    email = serializers.EmailField(required=False, help_text="As `member`, by address.")
    since = serializers.DateField(required=False)
    until = serializers.DateField(required=False, help_text="Included. Days are in the organization's time zone.")


class AuditLog(Endpoint):
    scope = Scope.MANAGE

    @extend_schema(parameters=[AuditSearchSerializer], responses=AuditEntrySerializer(many=True))
    def get(self, request: Request) -> Response:
        return self.page_of(audit.search(by=self.member, **self.filters(AuditSearchSerializer)), AuditEntrySerializer)


class AuditExport(Endpoint):
    scope = Scope.MANAGE

    @extend_schema(parameters=[AuditSearchSerializer], responses={(200, "text/csv"): str})
    def get(self, request: Request) -> HttpResponseBase:
        return export_audit_log(by=self.member, **self.filters(AuditSearchSerializer))
