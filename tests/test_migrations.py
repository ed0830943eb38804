from django.core.management import call_command


def test_the_migrations_match_the_models(database, capsys):
    call_command("makemigrations", dry_run=True)
    assert capsys.readouterr().out == "No changes detected\n"
