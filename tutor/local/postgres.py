"""The embedded PostgreSQL server. It listens only on a socket inside its own private folder."""

import os
import pwd
import shutil
import signal
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from psycopg import pq

from retrieval import programs
from tutor.local.errors import CannotStart, in_one_line
from tutor.local.folders import link_short_path, private_folder, short_path
from tutor.local.service import Service

# A data folder can be opened only by the major version that made it.
MAJOR_VERSION = 18
CONNECTIONS = 90  # Of PostgreSQL's default 100. The rest are for commands.
SETTINGS = {
    "listen_addresses": "",
    "unix_socket_directories": ".",
    "shared_buffers": "256MB",
    "maintenance_work_mem": "256MB",
    "random_page_cost": "1.1",
    "jit": "off",
    # A backup locks every table of every organization in one transaction.
    "max_locks_per_transaction": "2048",
    # Failed statements and their details would put questions and document text in the log.
    "log_min_error_statement": "panic",
    "log_error_verbosity": "terse",
    "log_checkpoints": "off",
}
# A restore makes every table and index in one transaction: about 560 locks for each organization.
RESTORING = {"max_locks_per_transaction": "8192"}
NOT_DURABLE = {"fsync": "off", "synchronous_commit": "off", "full_page_writes": "off"}


def url(data_dir: Path) -> str:
    return f"postgresql://tutor@/tutor?host={short_path(data_dir)}/postgres"


def program(name: str, *, major: int = MAJOR_VERSION) -> Path:
    """Another major version gives the client programs that suit an outside server."""
    packages = [f"postgresql {major}.*", *(["pgvector >=0.8"] if major == MAJOR_VERSION else [])]
    return programs.install("PostgreSQL", packages) / "bin" / name


def is_ready(data_dir: Path) -> bool:
    return pq.PGconn.ping(url(data_dir).encode()) == pq.Ping.OK


@contextmanager
def running(data_dir: Path, *, durable: bool = True) -> Iterator[str]:
    with service(data_dir, durable=durable):
        yield url(data_dir)


def service(data_dir: Path, *, durable: bool = True, restoring: bool = False) -> Service:
    folder = data_dir.resolve() / "postgres"
    settings = SETTINGS | ({} if durable else NOT_DURABLE) | (RESTORING if restoring else {})

    def prepare() -> None:
        _check_programs_are_in_reach()
        link_short_path(data_dir)
        if not folder.exists():
            _create_cluster(data_dir, folder, durable=durable)
        if folder.stat().st_uid != _process_options(folder).get("user", os.geteuid()):
            raise CannotStart(f"Another user made the database in {folder}. Run the command as that user.")
        # After a crash these name a process id that may be in use again, and PostgreSQL would refuse to start.
        for lock in ("postmaster.pid", ".s.PGSQL.5432.lock"):
            (folder / lock).unlink(missing_ok=True)

    return Service(
        "postgres",
        data_dir,
        [program("postgres"), *(f"--{name}={value}" for name, value in settings.items())],
        is_ready=lambda: is_ready(data_dir),
        prepare=prepare,
        options=_process_options(folder),
        log_file=private_folder(data_dir, "logs") / "postgres.log",
        stop_signal=signal.SIGINT,  # SIGTERM would wait for every client to leave.
        stop_seconds=60,
    )


def _check_programs_are_in_reach() -> None:
    try:
        subprocess.run([program("postgres"), "--version"], capture_output=True, **_process_options(Path("/")))
    except PermissionError as error:
        raise CannotStart(
            f"PostgreSQL cannot be run from {programs.cache_dir()}. "
            "Set TUTOR_CACHE_DIR to a folder that every user can enter, as PostgreSQL will not run as root."
        ) from error


def _create_cluster(data_dir: Path, folder: Path, *, durable: bool) -> None:
    """Build it under another name, so that an interrupted first start leaves nothing half made."""
    shutil.rmtree(data_dir / "postgres.new", ignore_errors=True)
    draft = private_folder(data_dir, "postgres.new")
    options = _process_options(draft)
    if "user" in options:
        os.chown(draft, options["user"], options["group"])
    # The built-in locale sorts alike on every machine, so an upgrade of the system cannot spoil an index.
    locale = ["--encoding=UTF8", "--locale=C", "--locale-provider=builtin", "--builtin-locale=C.UTF-8"]
    initdb = [str(program("initdb")), "--username=tutor", "--auth=trust", *locale, *([] if durable else ["--no-sync"])]
    create_database = [str(program("postgres")), "--single", "postgres"]
    try:
        for command, statement in ((initdb, ""), (create_database, "CREATE DATABASE tutor")):
            subprocess.run(command, input=statement, capture_output=True, text=True, check=True, **options)
    except subprocess.CalledProcessError as error:
        cause = in_one_line(error.stderr)
        raise CannotStart(f"Could not create the database ({cause}). Try another TUTOR_DATA_DIR.") from error
    draft.rename(folder)


def _process_options(folder: Path) -> dict[str, Any]:
    environment = {"PATH": os.defpath, "LC_ALL": "C", "TZ": "UTC", "PGDATA": str(folder)}
    if os.geteuid() != 0:
        return {"cwd": folder, "env": environment}
    # PostgreSQL refuses to run as root. The child enters its folder before it changes user, and from then on calls
    # it /proc/self/cwd, so the folders above can stay closed to that user.
    nobody = pwd.getpwnam("nobody")
    return {
        "cwd": folder,
        "env": environment | {"PGDATA": "/proc/self/cwd"},
        "user": nobody.pw_uid,
        "group": nobody.pw_gid,
        "extra_groups": [],
    }
