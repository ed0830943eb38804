"""Name resolution and sockets are replaced here, so nothing is sent even if the guard is broken."""

import io
import socket
from ipaddress import ip_network
from types import SimpleNamespace
from unittest.mock import MagicMock

import pytest
import requests

from accounts.outbound import MAX_REPLY_BYTES, AddressRefused, guarded_session, is_public

PUBLIC, PRIVATE = "93.184.216.34", "10.0.0.5"


@pytest.fixture
def network(monkeypatch):
    """`answers` are given to each look-up in turn. `dialled` are the addresses connected to."""
    fake = SimpleNamespace(answers=[], dialled=[], reply=None)

    def resolve(host, port, *args, **kwargs):
        return [(socket.AF_INET, socket.SOCK_STREAM, 6, "", (address, port)) for address in fake.answers.pop(0)]

    def dial(address, *args, **kwargs):
        fake.dialled.append(address[0])
        if fake.reply is None:
            raise ConnectionRefusedError
        return MagicMock(makefile=lambda *args: io.BufferedReader(io.BytesIO(fake.reply)))

    monkeypatch.setattr(socket, "getaddrinfo", resolve)
    monkeypatch.setattr(socket, "create_connection", dial)
    monkeypatch.setattr(socket.socket, "connect", lambda *args: pytest.fail("A connection went round the guard"))
    return fake


def test_only_the_public_internet_counts_as_public():
    assert is_public(PUBLIC)
    assert is_public("2606:2800:220:1::1")
    private = (
        "127.0.0.1 0.0.0.0 10.1.2.3 172.16.0.1 192.168.1.1 169.254.0.1 100.64.0.1 192.0.0.100 224.0.0.1 255.255.255.255"
    )
    wrapped = (
        "::1 :: fe80::1 fd00::1 fec0::1 ff0e::1 ::ffff:10.0.0.1 ::10.0.0.1 64:ff9b::a00:1 2002:a00:1:: 2001:0:a00:1::"
    )
    assert [address for address in f"{private} {wrapped}".split() if is_public(address)] == []


@pytest.mark.parametrize(
    ("url", "resolves_to"),
    [
        ("https://idp.test/", PRIVATE),
        ("https://0xa000005/", PRIVATE),
        ("https://[fd00::1]/", "fd00::1"),
        ("http://idp.test/", PUBLIC),
    ],
)
def test_private_and_unencrypted_addresses_are_refused_before_connecting(network, url, resolves_to):
    network.answers = [[resolves_to]]
    with pytest.raises(AddressRefused):
        guarded_session().get(url)
    assert network.dialled == []


def test_the_address_that_was_checked_is_the_one_dialled(network, monkeypatch):
    monkeypatch.setenv("HTTPS_PROXY", "http://proxy.test:3128")
    network.answers = [[PRIVATE, PUBLIC], [PRIVATE]]
    session = guarded_session()
    with pytest.raises(requests.ConnectionError):
        session.get("https://rebinding.test/")
    with pytest.raises(AddressRefused):
        session.get("https://rebinding.test/")
    assert network.dialled == [PUBLIC]


def test_a_redirect_is_checked_too_and_a_reply_is_capped(network, settings):
    settings.OUTBOUND_NETWORKS = [ip_network("192.0.2.0/24")]
    network.answers = [["192.0.2.1"], [PRIVATE], ["192.0.2.1"]]
    network.reply = b"HTTP/1.1 302 Found\r\nLocation: https://inside.test/\r\nContent-Length: 0\r\n\r\n"
    with pytest.raises(AddressRefused, match=r"inside\.test"):
        guarded_session().get("http://idp.test/")
    assert network.dialled == ["192.0.2.1"]
    network.reply = b"HTTP/1.1 200 OK\r\n\r\n" + b"x" * (MAX_REPLY_BYTES + 1)
    with pytest.raises(requests.RequestException, match="too large"):
        guarded_session().get("http://idp.test/")
