"""A wrong setting stops a command with its cause."""

import errno
import socket

import pytest
from django.core.management import call_command
from django.test import override_settings

from accounts.models import SingleSignOn
from tenants.context import enter
from tenants.models import Organization
from tests.database import execute
from tests.environment import free_port
from tests.live import Instance
from tutor.local.errors import CannotStart
from tutor.operations import migrating, preflight
from tutor.site import cli


def test_a_database_that_is_away_is_explained_without_its_password(tmp_path):
    url = f"postgresql://tutor:hunter2@127.0.0.1:{free_port()}/tutor"
    done = Instance(tmp_path, DATABASE_URL=url).run("serve", "--only", "worker")
    (line,) = done.stderr.splitlines()
    assert (done.returncode, "hunter2" in line) == (1, False)
    assert line.startswith("Cannot connect to PostgreSQL") and line.endswith("Check DATABASE_URL.")


def test_a_valkey_that_is_away_is_explained(database, settings):
    caches = {"default": settings.CACHES["default"] | {"LOCATION": f"redis://127.0.0.1:{free_port()}"}}
    with (
        override_settings(CACHES=caches),
        pytest.raises(CannotStart, match=r"^Cannot use Valkey: .*refused\. Check REDIS_URL\.$"),
    ):
        call_command("prepare")


def test_an_old_pgvector_is_explained(database, monkeypatch):
    monkeypatch.setattr(preflight, "OLDEST_PGVECTOR", [99, 0])
    with pytest.raises(CannotStart, match="ALTER EXTENSION vector UPDATE"):
        call_command("prepare")


def test_a_role_with_too_few_rights_is_explained(database, monkeypatch):
    def as_a_reader(*arguments, **options):
        execute("SET LOCAL ROLE pg_read_all_data; CREATE SCHEMA forbidden")

    monkeypatch.setattr(migrating, "applied_migrations", lambda schemas: {})
    monkeypatch.setattr(migrating, "call_command", as_a_reader)
    with pytest.raises(CannotStart, match=r"permission denied.*must own the database"):
        migrating.migrate()


def test_a_lone_web_server_explains_a_busy_port():
    with socket.create_server(("127.0.0.1", 0)) as busy, pytest.raises(CannotStart, match="is in use"):
        call_command("serve", "--only", "web", "--port", busy.getsockname()[1])


@pytest.mark.parametrize("number", [errno.EACCES, errno.EROFS])
def test_a_folder_that_cannot_be_written_is_named(monkeypatch, number):
    def refuse():
        raise OSError(number, "Refused", "/srv/tutor/run")

    monkeypatch.setattr("sys.argv", ["course-tutor", "serve"])
    monkeypatch.setattr("django.setup", refuse)
    with pytest.raises(SystemExit, match=r"^Cannot use /srv/tutor/run: Refused\. TUTOR_DATA_DIR"):
        cli.main()


def test_another_secret_key_neither_starts_nor_is_backed_up(database, settings, tmp_path):
    call_command("prepare")
    settings.SECRET_KEY = "another"
    for command in (["prepare"], ["backup", tmp_path / "backup.zip"]):
        with pytest.raises(CannotStart, match="is not the one that this database was used with"):
            call_command(*command)
    assert list(tmp_path.iterdir()) == []


def test_a_new_secret_key_voids_stored_secrets_and_an_unchanged_one_does_not(database, settings):
    def secret_after_adopting():
        call_command("prepare", "--new-secret-key")
        with enter(north):
            return SingleSignOn.objects.get().client_secret

    north = Organization.objects.get(slug="north")
    with enter(north):
        SingleSignOn.objects.create(id=1, issuer="https://id.example", client_secret="kept", domains=[])
    assert secret_after_adopting() == "kept"
    settings.SECRET_KEY = "another"
    assert secret_after_adopting() != "kept"
