from drf_spectacular.extensions import OpenApiAuthenticationExtension
from rest_framework.authentication import TokenAuthentication
from rest_framework.exceptions import AuthenticationFailed

from accounts.keys import live_key
from accounts.models import ApiKey, Member
from tenants.context import entered_organization


class ApiKeyAuthentication(TokenAuthentication):
    keyword = "Bearer"

    def authenticate_credentials(self, key: str) -> tuple[Member, ApiKey]:
        found = live_key(key) if entered_organization() else None
        if not found:
            raise AuthenticationFailed("This API key is unknown here, expired or revoked.", code="invalid_key")
        return found.member, found


class ApiKeyScheme(OpenApiAuthenticationExtension):
    target_class = ApiKeyAuthentication
    name = "apiKey"

    def get_security_definition(self, auto_schema: object) -> dict[str, str]:
        return {"type": "http", "scheme": "bearer"}
