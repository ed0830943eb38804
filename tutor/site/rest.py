"""What all REST endpoints share."""

from collections.abc import Mapping
from typing import Any

from django.core.exceptions import PermissionDenied
from rest_framework.generics import GenericAPIView
from rest_framework.request import Request
from rest_framework.serializers import BaseSerializer

from accounts.models import Member
from accounts.roles import member_of
from tenants.context import current_organization


class Endpoint(GenericAPIView[Any]):
    @property
    def member(self) -> Member:
        return member_of(self.request)

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        named = request.data.get("tenant_id") if isinstance(request.data, Mapping) else None
        organization = current_organization()
        if named not in (None, "", str(organization.id), organization.slug):
            raise PermissionDenied("tenant_id names another organization than the one this key belongs to.")

    def validated(self, serializer: type[BaseSerializer[Any]], **options: Any) -> Any:
        """The request's body, checked."""
        checked = serializer(data=self.request.data, context=self.get_serializer_context(), **options)
        checked.is_valid(raise_exception=True)
        return checked.validated_data

    def page_of(self, rows: Any, serializer: type[BaseSerializer[Any]]) -> Any:
        page = serializer(self.paginate_queryset(rows), many=True, context=self.get_serializer_context())
        return self.get_paginated_response(page.data)
