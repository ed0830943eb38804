import re

from tutor.site import cli


def test_help_describes_the_products_commands_and_no_others(monkeypatch, capsys):
    monkeypatch.setattr("sys.argv", ["course-tutor", "--help"])

    cli.main()

    described = set(re.findall(r"(?m)^  (\w+) +\w", capsys.readouterr().out))
    assert {"serve", "create_org", "backup", "sync_stripe"} <= described
    assert not {"create_tenant", "createsuperuser", "flush", "runserver"} & described
