import logging
from ipaddress import ip_network

import pytest
from django.core import mail as outgoing


@pytest.fixture
def mailbox(settings):
    """Turns mail on. Holds what has been sent."""
    settings.EMAIL_ENABLED = True
    return outgoing.outbox


@pytest.fixture(scope="session")
def provider_server():
    from oidc_provider_mock import run_server_in_thread

    logging.getLogger("werkzeug").setLevel(logging.WARNING)
    with pytest.MonkeyPatch.context() as patch, run_server_in_thread(require_client_registration=True) as server:
        patch.setenv("AUTHLIB_INSECURE_TRANSPORT", "1")
        yield f"http://127.0.0.1:{server.server_port}"


@pytest.fixture
def provider(provider_server, settings):
    """The issuer of an OpenID provider on loopback, which the operator has allowed."""
    settings.OUTBOUND_NETWORKS = [ip_network("127.0.0.1")]
    return provider_server
