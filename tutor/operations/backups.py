"""A backup is one ZIP file: the database as pg_dump writes it, every stored file, and the secret key."""

import json
import os
import shutil
import subprocess
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO

from django.conf import settings
from django.core.files import File
from django.core.files.storage import default_storage
from django.db import connection
from django.utils import timezone
from psycopg.conninfo import make_conninfo

from tutor.local import postgres
from tutor.operations import secret_keys

FORMAT = 1
MANIFEST, DATABASE, SECRET_KEY, FILES = "manifest.json", "database.dump", "secret_key", "files/"


class BackupFailed(Exception):
    """The message gives the cause and the remedy."""


def back_up(destination: Path) -> int:
    """Safe while the server runs. Returns the number of files saved."""
    if destination.exists():
        raise BackupFailed(f"{destination} exists already. Name a new file.")
    if not _has_tables():
        raise BackupFailed("There is nothing to back up here. Check TUTOR_DATA_DIR and DATABASE_URL.")
    secret_keys.require_the_same()  # Or the backup would hold a key that cannot read it.
    # Readable by this user alone, and given its name only once it is whole.
    with tempfile.TemporaryDirectory(dir=destination.parent, prefix=".backup-") as scratch:
        draft = Path(scratch) / "draft"
        draft.touch(mode=0o600)
        with zipfile.ZipFile(draft, "w") as archive:
            # Files are copied before the dump, which keeps those deleted during it, and after, which adds new ones.
            saved: dict[str, zipfile.ZipInfo] = {}
            _save_files(archive, saved)
            with (
                archive.open(DATABASE, "w", force_zip64=True) as dump,
                _client("pg_dump", "--format=custom", stdout=subprocess.PIPE) as output,
            ):
                shutil.copyfileobj(output, dump)
            _save_files(archive, saved)
            archive.writestr(SECRET_KEY, settings.SECRET_KEY)
            archive.writestr(MANIFEST, json.dumps({"format": FORMAT, "made_at": timezone.now().isoformat()}))
        with draft.open("rb") as written:
            os.fsync(written.fileno())
        draft.rename(destination)
    return len(saved)


def restore(source: Path) -> int:
    """Fill an empty installation from a backup. If it is interrupted, run it again. Returns the number of files."""
    with _opened(source) as archive:
        if _has_tables():
            raise BackupFailed(
                "This database is not empty, and nothing was changed. "
                "Set TUTOR_DATA_DIR to a new folder, or DATABASE_URL to a new database."
            )
        _restore_secret_key(archive.read(SECRET_KEY).decode())
        members = [member for member in archive.namelist() if member.startswith(FILES)]
        for member in members:
            name = member.removeprefix(FILES)
            default_storage.delete(name)
            with archive.open(member) as content:
                default_storage.save(name, File(content))
        # Last, and in one transaction, so that a database with tables always means a finished restore.
        options = ("--single-transaction", "--no-owner", "--no-privileges", "--no-comments")
        with archive.open(DATABASE) as dump, _client("pg_restore", *options, stdin=subprocess.PIPE) as target:
            shutil.copyfileobj(dump, target)
    return len(members)


@contextmanager
def _opened(source: Path) -> Iterator[zipfile.ZipFile]:
    try:
        archive = zipfile.ZipFile(source)
        if json.loads(archive.read(MANIFEST))["format"] != FORMAT:
            raise BackupFailed(f"A newer version of Course Tutor made {source}. Upgrade, then restore it.")
        if archive.testzip() or not {DATABASE, SECRET_KEY} <= set(archive.namelist()):
            raise zipfile.BadZipFile
    except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, ValueError):
        raise BackupFailed(f"{source} is damaged, or is not a backup of Course Tutor. Try another copy.") from None
    with archive:
        yield archive


def _has_tables() -> bool:
    with connection.cursor() as cursor:
        cursor.execute("SELECT 1 FROM pg_tables WHERE schemaname = 'public' LIMIT 1")
        return cursor.fetchone() is not None


def _restore_secret_key(key: str) -> None:
    if key == settings.SECRET_KEY:
        return
    if not settings.SECRET_KEY_IS_GENERATED:
        raise BackupFailed(
            "TUTOR_SECRET_KEY is not the key that this backup was made with. "
            f"Unset it, or set it to the content of {SECRET_KEY} inside the backup."
        )
    stored = settings.DATA_DIR / "secret_key"
    # The folder may have served another database, which only this key can read.
    shutil.copy2(stored, stored.with_suffix(f".until-{timezone.now():%Y%m%dT%H%M%S}"))
    stored.write_text(key)


def _save_files(archive: zipfile.ZipFile, saved: dict[str, zipfile.ZipInfo]) -> None:
    """Adds to `saved` the files that it lacks, and those that were still being written when it got them."""
    for name in _stored_files(""):
        try:
            if name in saved and saved[name].file_size == default_storage.size(name):
                continue
            content = default_storage.open(name)
        except FileNotFoundError:  # Deleted since it was listed.
            continue
        if name in saved:  # zipfile cannot remove a member, but readers see only those that its directory lists.
            archive.filelist.remove(archive.NameToInfo.pop(FILES + name))
        with content, archive.open(FILES + name, "w", force_zip64=True) as copy:
            shutil.copyfileobj(content, copy)
        saved[name] = archive.getinfo(FILES + name)


def _stored_files(folder: str) -> Iterator[str]:
    try:
        folders, files = default_storage.listdir(folder)
    except FileNotFoundError:
        return
    yield from (folder + name for name in files)
    for name in folders:
        yield from _stored_files(f"{folder}{name}/")


@contextmanager
def _client(program: str, *options: str, stdin: int | None = None, stdout: int | None = None) -> Iterator[IO[bytes]]:
    """Run one of PostgreSQL's own programs, of the server's version, and yield the pipe to or from it."""
    parameters = {
        name: value for name, value in connection.get_connection_params().items() if type(value) in (str, int)
    }
    # Other users can read a command line, but not an environment.
    environment = os.environ | {"PGPASSWORD": parameters.pop("password", "")}
    path = postgres.program(program, major=connection.get_database_version()[0])
    with tempfile.TemporaryFile("w+") as errors:
        command = [str(path), *options, "--no-password", f"--dbname={make_conninfo(**parameters)}"]
        process = subprocess.Popen(command, stdin=stdin, stdout=stdout, stderr=errors, env=environment)
        # A program that quits early breaks the pipe, and says why below.
        with suppress(BrokenPipeError), process:
            pipe = process.stdin or process.stdout
            assert pipe
            yield pipe
        if process.wait():
            errors.seek(0)
            raise BackupFailed(f"{program} failed: {errors.readline().strip()}")
