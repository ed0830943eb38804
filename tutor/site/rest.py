"""What all REST endpoints share: scopes, rate limits and Idempotency-Key."""

import json
from collections.abc import Mapping
from typing import Any, cast

from django.core.exceptions import PermissionDenied
from django.http import HttpResponseBase
from rest_framework.exceptions import ParseError, ValidationError
from rest_framework.generics import GenericAPIView
from rest_framework.permissions import SAFE_METHODS
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import BaseSerializer, Serializer

from accounts import idempotency
from accounts.models import ApiKey, IdempotentCall, Member, Scope
from accounts.rates import Allowance, count_call
from accounts.roles import member_of
from tenants.context import current_organization
from tenants.problems import Conflict, Problem
from tutor.site.fields import WRONG_YEAR, has_wrong_year
from tutor.site.slips import slips_in


class MissingScope(Problem):
    status = 403
    code = "insufficient_scope"


class RateLimited(Problem):
    status = 429
    code = "rate_limited"

    def __init__(self, allowance: Allowance) -> None:
        super().__init__(f"The limit is {allowance.limit} calls a minute. Wait {allowance.resets_in} s.")
        self.retry_after = allowance.resets_in


def valid_data(serializer: BaseSerializer[Any]) -> Any:
    try:
        serializer.is_valid(raise_exception=True)
    except OverflowError:  # The framework lets it through for a time that has no offset.
        raise ValidationError(WRONG_YEAR) from None
    values = serializer.validated_data
    if wrong := {name: WRONG_YEAR for name, value in values.items() if has_wrong_year(value)}:
        raise ValidationError(wrong)
    return values


class Endpoint(GenericAPIView[Any]):
    # No OPTIONS: the framework's reply to it needs a queryset and a serializer, and the schema says more.
    http_method_names = ["get", "head", "post", "put", "patch", "delete"]
    # The scope that a key needs. Unless set, it is "read" to look and "write" to change.
    scope: str | None = None
    # False for a POST that creates nothing, which then ignores Idempotency-Key.
    idempotent = True
    # Fields of the reply that are shown once. A replay has null in their place.
    secret_fields: frozenset[str] = frozenset()

    allowance: Allowance | None = None
    claimed: IdempotentCall | None = None

    @property
    def member(self) -> Member:
        return member_of(self.request)

    @property
    def api_key(self) -> ApiKey:
        return cast(ApiKey, self.request.auth)

    def scope_for(self, method: str | None) -> str:
        return self.scope or (Scope.READ if method in SAFE_METHODS else Scope.WRITE)

    def perform_content_negotiation(self, request: Request, force: bool = False) -> Any:
        """The call decides the format. Where a success has no body, generated clients accept only problem+json."""
        return super().perform_content_negotiation(request, force=True)

    def initial(self, request: Request, *args: Any, **kwargs: Any) -> None:
        super().initial(request, *args, **kwargs)
        self.allowance = count_call(self.api_key)
        if self.allowance and self.allowance.is_exceeded:
            raise RateLimited(self.allowance)
        if (scope := self.scope_for(request.method)) not in self.api_key.scopes:
            raise MissingScope(f"This call needs a key with the scope '{scope}'.")
        try:
            named = request.data.get("tenant_id") if isinstance(request.data, Mapping) else None
        except RecursionError:
            raise ParseError("The JSON is nested too deeply.") from None
        organization = current_organization()
        if named not in (None, "", str(organization.id), organization.slug):
            raise PermissionDenied("tenant_id names another organization than the one this key belongs to.")
        if request.method == "POST" and self.idempotent and (key := request.headers.get(idempotency.HEADER)):
            self.run_once(key)

    def run_once(self, key: str) -> None:
        fingerprint = idempotency.fingerprint_of(self.request.get_full_path(), self.request.data)
        call = idempotency.claim(self.member, key, fingerprint)
        if call.remembered is None:
            self.claimed = call
        else:
            remembered = json.loads(call.remembered)
            self.headers["Idempotent-Replayed"] = "true"
            # A view serves one request, and looks its handler up after `initial`.
            self.post = lambda *args, **kwargs: self.replay(remembered)

    def remember(self, **facts: Any) -> None:
        """Keep these for `replay`, in place of the reply. Without an Idempotency-Key it does nothing."""
        if self.claimed:
            idempotency.remember(self.claimed, facts)

    def replay(self, remembered: dict[str, Any]) -> HttpResponseBase:
        if "status" not in remembered:
            raise Conflict("The first call with this Idempotency-Key succeeded, and its reply cannot be sent again.")
        return Response(remembered["body"], status=remembered["status"])

    def release_claim(self) -> None:
        """A call that failed may be sent again with the same key."""
        if self.claimed:
            self.claimed.delete()
            self.claimed = None

    def handle_exception(self, exc: Exception) -> Response:
        self.release_claim()
        return super().handle_exception(exc)

    def finalize_response(self, request: Request, response: Response, *args: Any, **kwargs: Any) -> Response:
        if response.status_code >= 400:
            self.release_claim()
        elif self.claimed and self.claimed.remembered is None:
            if isinstance(response, Response):
                self.remember(status=response.status_code, body=idempotency.without(self.secret_fields, response.data))
            else:
                self.remember()
        if self.allowance:
            self.headers |= {name: str(value) for name, value in self.allowance.headers.items()}
        if self.secret_fields:
            self.headers["Cache-Control"] = "no-store"
        return super().finalize_response(request, response, *args, **kwargs)

    def validated(self, serializer: type[Serializer[Any]], **options: Any) -> Any:
        """The request's body, checked."""
        checked = serializer(data=self.request.data, context=self.get_serializer_context(), **options)
        causes: dict[str, str] = {}
        for name, cause in slips_in(self.request, checked):
            causes.setdefault(name, cause)
        if causes:
            raise ValidationError(causes)
        return valid_data(checked)

    def filters(self, serializer: type[BaseSerializer[Any]]) -> Any:
        """The request's query string, checked."""
        return valid_data(serializer(data=self.request.query_params))

    def page_of(self, rows: Any, serializer: type[BaseSerializer[Any]]) -> Any:
        page = serializer(self.paginate_queryset(rows), many=True, context=self.get_serializer_context())
        return self.get_paginated_response(page.data)
