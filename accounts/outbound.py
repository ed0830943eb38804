"""Requests to addresses that a tenant typed in. They reach the public internet, over TLS, and nothing else.

The check is made on the address that the socket connects to, so it holds for every spelling of a host, for each
redirect, and for a name that resolves differently the second time.
"""

import socket
import time
from ipaddress import IPv6Address, ip_address, ip_network
from typing import Any

import requests
from django.conf import settings
from django.utils.translation import gettext as _
from requests.adapters import HTTPAdapter
from urllib3 import HTTPConnectionPool, HTTPSConnectionPool
from urllib3.connection import HTTPConnection, HTTPSConnection
from urllib3.exceptions import HTTPError

from tenants.problems import Problem

TIMEOUT_SECONDS = 10
MAX_REPLY_BYTES = 1024 * 1024
MAX_REDIRECTS = 3
# The rest of IPv6 is local, or wraps an IPv4 address.
IPV6_INTERNET = ip_network("2000::/3")
# Early releases of Python 3.11 and 3.12 call parts of it global.
PROTOCOL_ASSIGNMENTS = ip_network("192.0.0.0/24")


class AddressRefused(Problem):
    code = "address_refused"


def is_public(address: str) -> bool:
    ip = ip_address(address)
    if isinstance(ip, IPv6Address) and (ip not in IPV6_INTERNET or ip.sixtofour or ip.teredo):
        return False
    return ip.is_global and not ip.is_multicast and ip not in PROTOCOL_ASSIGNMENTS


def is_opened_by_operator(address: str) -> bool:
    return any(ip_address(address) in network for network in settings.OUTBOUND_NETWORKS)


def connect(host: str, port: int, *, tls: bool) -> socket.socket:
    resolved = [str(entry[4][0]) for entry in socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)]
    allowed = [address for address in resolved if is_opened_by_operator(address) or (tls and is_public(address))]
    if not allowed:
        message = _("%s is not a public https address. The server's operator can allow a private network.")
        raise AddressRefused(message % host)
    for address in allowed[:2]:
        try:
            return socket.create_connection((address, port), TIMEOUT_SECONDS)
        except OSError as error:
            failure = error
    raise failure


class PlainConnection(HTTPConnection):
    def _new_conn(self) -> socket.socket:
        return connect(self.host, self.port, tls=False)


class TlsConnection(HTTPSConnection):
    def _new_conn(self) -> socket.socket:
        return connect(self.host, self.port, tls=True)


class PlainPool(HTTPConnectionPool):
    ConnectionCls = PlainConnection


class TlsPool(HTTPSConnectionPool):
    ConnectionCls = TlsConnection


class GuardedAdapter(HTTPAdapter):
    def init_poolmanager(self, *args: Any, **kwargs: Any) -> None:
        super().init_poolmanager(*args, **kwargs)
        self.poolmanager.pool_classes_by_scheme = {"http": PlainPool, "https": TlsPool}

    def send(self, request: requests.PreparedRequest, *args: Any, **kwargs: Any) -> requests.Response:
        deadline = time.monotonic() + TIMEOUT_SECONDS
        content = bytearray()
        try:
            with super().send(request, timeout=TIMEOUT_SECONDS) as response:
                while chunk := response.raw.read1(64 * 1024, decode_content=True):
                    content += chunk
                    if len(content) > MAX_REPLY_BYTES or time.monotonic() > deadline:
                        raise requests.RequestException("The reply is too large or too slow.")
        except (HTTPError, UnicodeError) as error:
            raise requests.RequestException("The address or its reply cannot be read.") from error
        response._content = bytes(content)
        return response


def guarded_session() -> requests.Session:
    """Its requests raise `AddressRefused`, or `requests.RequestException` as usual."""
    session = requests.Session()
    # A proxy would connect on our behalf, past the check, and .netrc would lend our credentials.
    session.trust_env = False
    session.max_redirects = MAX_REDIRECTS
    for scheme in ("http://", "https://"):
        session.mount(scheme, GuardedAdapter())
    return session
