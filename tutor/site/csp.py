from collections.abc import Callable

from django.http import HttpRequest, HttpResponseBase

HEADER = "Content-Security-Policy"
STRICT = {
    "default_src": "'self'",
    "img_src": "'self' data:",
    "object_src": "'none'",
    "base_uri": "'none'",
    "form_action": "'self'",
    "frame_ancestors": "'none'",
}


def policy(**overrides: str) -> str:
    """The strict policy. A view that needs more, such as a form that ends at Stripe, sets its own header."""
    return "; ".join(f"{name.replace('_', '-')} {sources}" for name, sources in (STRICT | overrides).items())


class ContentSecurityPolicyMiddleware:
    def __init__(self, get_response: Callable[[HttpRequest], HttpResponseBase]) -> None:
        self.get_response = get_response
        self.strict = policy()

    def __call__(self, request: HttpRequest) -> HttpResponseBase:
        response = self.get_response(request)
        response.setdefault(HEADER, self.strict)
        return response
