import pytest
from django.core.management import CommandError, call_command
from django.test import Client


def test_one_school_can_take_the_root_host(school, settings):
    settings.TUTOR_URL = "http://tutor.example.edu"
    call_command("set_domain", "north", "Tutor.Example.edu.")
    assert school.organization.url == "http://tutor.example.edu"
    assert "North College" in Client(headers={"host": "tutor.example.edu"}).get("/accounts/login/").text

    call_command("set_domain", "north")
    assert school.organization.url == "http://north.tutor.example.edu"


@pytest.mark.parametrize(
    ("host", "cause"),
    [("https://a.example", "not a host name"), ("south.tutor.example.edu", "subdomain"), ("south.example", "Another")],
)
def test_a_refused_host_changes_nothing(school, settings, host, cause):
    settings.TUTOR_URL = "http://tutor.example.edu"
    call_command("set_domain", "south", "south.example")
    call_command("set_domain", "north", "north.example")
    with pytest.raises(CommandError, match=cause):
        call_command("set_domain", "north", host)
    assert school.organization.url == "http://north.example"


def test_a_server_with_no_name_can_give_its_address_to_a_school(school, settings):
    settings.TUTOR_URL = "http://10.1.2.3:8000"
    call_command("set_domain", "north", "10.1.2.3")
    assert "North College" in Client(headers={"host": "10.1.2.3:8000"}).get("/accounts/login/").text


def test_an_operator_is_sent_to_localhost_once_a_school_has_the_root_host(database, settings, capsys):
    settings.TUTOR_URL = "http://tutor.example.edu"
    call_command("set_domain", "north", "tutor.example.edu")
    call_command("create_operator", "it@example.edu")
    assert "Sign in at http://localhost:8000/admin/" in capsys.readouterr().out
