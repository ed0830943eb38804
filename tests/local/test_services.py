import signal
import stat
import subprocess

import psycopg
import pytest

from retrieval import programs
from tests.environment import free_port
from tutor.local import folders, postgres
from tutor.local.errors import CannotStart
from tutor.local.service import Service

SLEEP = ["sleep", "600"]


def test_the_database_opens_in_a_closed_folder_with_an_awkward_name(tmp_path):
    tmp_path.chmod(0o700)
    folder = tmp_path / f"Año 2 & más? {'x' * 100}"
    with postgres.running(folder, durable=False) as url, psycopg.connect(url) as connection:
        assert connection.execute("SELECT lower('É'), current_setting('listen_addresses')").fetchone() == ("é", "")
    assert not postgres.is_ready(folder)
    assert {stat.S_IMODE(path.stat().st_mode) for path in (tmp_path, folder / "postgres")} == {0o700}


def test_a_data_folder_that_cannot_be_made_is_explained(tmp_path, monkeypatch):
    (tmp_path / "file").touch()
    monkeypatch.setenv("TUTOR_DATA_DIR", str(tmp_path / "file" / "data"))
    with pytest.raises(CannotStart, match="Set TUTOR_DATA_DIR"):
        folders.data_dir()


def test_a_service_that_fails_to_start_is_quoted(tmp_path):
    command = ["sh", "-c", "echo 'No space left on device'; exit 1"]
    service = Service("broken", tmp_path, command, is_ready=lambda: False, log_file=tmp_path / "broken.log")
    with pytest.raises(CannotStart, match='It said "No space left on device"'), service:
        pass


def test_a_service_runs_once_per_data_folder(tmp_path):
    with Service("sleeper", tmp_path, SLEEP) as first:
        with pytest.raises(CannotStart, match="Another command"), Service("sleeper", tmp_path, SLEEP):
            pass
        assert first.is_alive


def test_an_orphan_is_ended_by_the_next_start(tmp_path):
    with Service("sleeper", tmp_path, SLEEP) as forgotten:
        forgotten._lock.release(force=True)  # As the system does for a process that is killed.
        with Service("sleeper", tmp_path, SLEEP) as next_run:
            assert next_run.is_alive
            assert not forgotten.is_alive


def test_a_stranger_that_took_over_a_recorded_process_id_is_left_alone(tmp_path):
    stranger = subprocess.Popen(SLEEP, process_group=0)
    service = Service("sleeper", tmp_path, SLEEP)
    (tmp_path / "run" / "sleeper.pid").write_text(f"{stranger.pid} 0.01")
    with service:
        pass
    stranger.send_signal(signal.SIGUSR1)
    assert stranger.wait() == -signal.SIGUSR1


def test_a_failed_download_names_its_remedy_and_counts_as_not_installed(tmp_path, monkeypatch):
    monkeypatch.setenv("TUTOR_CACHE_DIR", str(tmp_path))
    monkeypatch.setenv("HTTPS_PROXY", f"http://127.0.0.1:{free_port()}")
    for name in ("https_proxy", "NO_PROXY", "no_proxy"):
        monkeypatch.delenv(name, raising=False)
    with pytest.raises(programs.ProgramUnavailable, match=r"^Could not download Valkey.*HTTPS_PROXY.*again\.$"):
        programs.install("Valkey", ["valkey-server"])
    assert list(tmp_path.glob("programs/*/.complete")) == []


def test_a_database_that_another_user_made_is_left_alone(tmp_path, monkeypatch):
    (tmp_path / "postgres").mkdir()
    (tmp_path / "postgres" / "postmaster.pid").touch()
    monkeypatch.setattr(postgres, "_check_programs_are_in_reach", lambda: None)
    monkeypatch.setattr(postgres, "_process_options", lambda folder: {"user": folder.stat().st_uid + 1})
    with pytest.raises(CannotStart, match="Another user made"), postgres.running(tmp_path):
        pass
    assert (tmp_path / "postgres" / "postmaster.pid").exists()
