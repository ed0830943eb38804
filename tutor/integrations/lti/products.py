"""What each LMS needs to be told, and where it usually keeps its own endpoints."""

from typing import Any
from urllib.parse import urlsplit

from accounts.links import address_of
from tenants.context import current_organization
from tutor.integrations.models import Product

HOSTED_CANVAS = "https://canvas.instructure.com"
HOSTED_CANVAS_ENDPOINTS = "https://sso.canvaslms.com"
PATHS = {
    Product.CANVAS.value: ("/api/lti/authorize_redirect", "/api/lti/security/jwks"),
    Product.MOODLE.value: ("/mod/lti/auth.php", "/mod/lti/certs.php"),
    Product.BRIGHTSPACE.value: ("/d2l/lti/authenticate", "/d2l/.well-known/jwks"),
}


def usual_addresses(product: str, issuer: str) -> dict[str, str]:
    site = HOSTED_CANVAS_ENDPOINTS if issuer.rstrip("/") == HOSTED_CANVAS else issuer.rstrip("/")
    return {name: site + path for name, path in zip(("auth_url", "key_set_url"), PATHS.get(product, ()), strict=False)}


def own_addresses() -> dict[str, str]:
    return {
        "domain": urlsplit(current_organization().url).netloc,
        "login_url": address_of("lti:login"),
        "launch_url": address_of("lti:launch"),
        "key_set_url": address_of("lti:keys"),
        "canvas_url": address_of("lti:canvas"),
    }


def canvas_configuration() -> dict[str, Any]:
    """Canvas makes a developer key from this."""
    own = own_addresses()
    placement = {"placement": "course_navigation", "message_type": "LtiResourceLinkRequest", "windowTarget": "_blank"}
    return {
        "title": "Course Tutor",
        "description": "Answers questions from the course's own documents.",
        "oidc_initiation_url": own["login_url"],
        "target_link_uri": own["launch_url"],
        "public_jwk_url": own["key_set_url"],
        "scopes": [],
        "extensions": [
            {
                "platform": "canvas.instructure.com",
                "domain": own["domain"],
                "privacy_level": "public",
                "settings": {"text": "Course Tutor", "placements": [placement]},
            }
        ],
    }
