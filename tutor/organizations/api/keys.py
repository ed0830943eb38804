from typing import Any
from uuid import UUID

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from accounts.keys import derive_key, keys_seen_by, revoke_key
from accounts.models import ApiKey, Scope
from tutor.site.fields import Text
from tutor.site.rest import Endpoint


class KeySerializer(serializers.ModelSerializer[ApiKey]):
    member_id = serializers.UUIDField()

    class Meta:
        model = ApiKey
        fields = [
            "id",
            "member_id",
            "name",
            "hint",
            "scopes",
            "calls_per_minute",
            "created_at",
            "expires_at",
            "last_used_at",
        ]


class CreatedKeySerializer(KeySerializer):
    key = serializers.SerializerMethodField(help_text="Shown once. Null in a replay.")

    class Meta(KeySerializer.Meta):
        fields = [*KeySerializer.Meta.fields, "key"]

    def get_key(self, key: ApiKey) -> str | None:
        return self.context["secret"]


class NewKeySerializer(serializers.Serializer[Any]):
    name = Text(max_length=100)
    scopes = serializers.ListField(
        child=serializers.ChoiceField(Scope.values), required=False, min_length=1, max_length=10
    )
    expires_at = serializers.DateTimeField(required=False, allow_null=True)
    calls_per_minute = serializers.IntegerField(required=False, allow_null=True, min_value=1, max_value=1_000_000)


class KeyList(Endpoint):
    scope = Scope.MANAGE
    secret_fields = frozenset({"key"})

    @extend_schema(responses=KeySerializer(many=True))
    def get(self, request: Request) -> Response:
        """Your keys that are not revoked or, for an admin, everyone's."""
        return self.page_of(keys_seen_by(self.member), KeySerializer)

    @extend_schema(request=NewKeySerializer, responses={201: CreatedKeySerializer})
    def post(self, request: Request) -> Response:
        """Make a key for yourself. The calling key's scopes, expiry and rate are its defaults and its limits."""
        key, secret = derive_key(self.api_key, **self.validated(NewKeySerializer))
        return Response(CreatedKeySerializer(key, context={"secret": secret}).data, 201)


class KeyDetail(Endpoint):
    scope = Scope.MANAGE

    @extend_schema(responses={204: None})
    def delete(self, request: Request, key_id: UUID) -> Response:
        """Revoke a key."""
        revoke_key(get_object_or_404(keys_seen_by(self.member), id=key_id), by=self.member)
        return Response(status=204)
