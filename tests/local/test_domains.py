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
