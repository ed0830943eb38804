"""Adds to each operation of the OpenAPI schema what `Endpoint` does for all of them."""

from typing import Any

from drf_spectacular.openapi import AutoSchema
from drf_spectacular.utils import OpenApiParameter

from accounts import idempotency

RATE_HEADERS = {
    "RateLimit-Limit": "Calls allowed in a minute.",
    "RateLimit-Remaining": "Calls left in this minute.",
    "RateLimit-Reset": "Seconds until the next minute.",
}


class EndpointSchema(AutoSchema):
    view: Any

    @property
    def is_endpoint(self) -> bool:
        # Importing Endpoint would be circular: DRF's views load this class.
        return hasattr(self.view, "scope_for")

    def get_override_parameters(self) -> list[Any]:
        if not self.is_endpoint:
            return []
        parameters = [
            OpenApiParameter(name, int, OpenApiParameter.HEADER, description=meaning, response=True)
            for name, meaning in RATE_HEADERS.items()
        ]
        if self.method == "POST" and self.view.idempotent:
            text = {"type": "string", "maxLength": idempotency.MAX_KEY_LENGTH}
            meaning = "A repeat with the same value, within 24 hours, gets the first reply and does nothing."
            parameters.append(OpenApiParameter(idempotency.HEADER, text, OpenApiParameter.HEADER, description=meaning))
        return parameters

    def get_operation(self, *args: Any, **kwargs: Any) -> dict[str, Any] | None:
        operation = super().get_operation(*args, **kwargs)
        if operation and self.is_endpoint:
            scope = f"Needs the scope `{self.view.scope_for(self.method)}`."
            operation["description"] = f"{operation.get('description', '')}\n\n{scope}".strip()
        return operation
