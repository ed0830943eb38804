"""Where an instance keeps its data, and how its sockets are reached."""

import hashlib
import os
import re
from pathlib import Path

import platformdirs

from tutor.local.errors import CannotStart
from tutor.site import variables

DEFAULT_PORT = 8000
# A socket's path may have 103 bytes on macOS and 107 on Linux. This leaves room for "/postgres/.s.PGSQL.5432".
SHORT_AND_PLAIN = re.compile(r"[\w/.-]{1,78}", re.ASCII)


def data_dir() -> Path:
    """The folder of the embedded database, the uploads and the generated secrets."""
    if chosen := variables.text("TUTOR_DATA_DIR"):
        folder = Path(chosen).expanduser().resolve()
    else:
        folder = platformdirs.user_data_path("course-tutor")
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    except OSError as error:
        raise CannotStart(
            f"Cannot use {folder} for data: {error.strerror}. Set TUTOR_DATA_DIR to a folder that you can write to."
        ) from error
    return folder


def short_path(data_dir: Path) -> Path:
    """A name for the data folder that fits in a socket address and needs no quoting in a URL."""
    data_dir = data_dir.resolve()
    if SHORT_AND_PLAIN.fullmatch(str(data_dir)):
        return data_dir
    # Not TMPDIR, which may be long, and may differ between the shells that have to agree on this name.
    return Path(f"/tmp/course-tutor-{os.geteuid()}") / hashlib.sha256(bytes(data_dir)).hexdigest()[:16]


def link_short_path(data_dir: Path) -> None:
    """Make `short_path` lead to the data folder."""
    link = short_path(data_dir)
    if link == data_dir.resolve():
        return
    link.parent.mkdir(mode=0o700, exist_ok=True)
    status = link.parent.lstat()
    if status.st_uid != os.geteuid() or status.st_mode & 0o077:
        raise CannotStart(f"Other users can reach {link.parent}. Remove it, or set a shorter TUTOR_DATA_DIR.")
    if not link.is_symlink():
        link.symlink_to(data_dir.resolve())


def private_folder(data_dir: Path, name: str) -> Path:
    folder = data_dir.resolve() / name
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder


def default_url(data_dir: Path) -> str:
    """The address at which `serve` last served this folder, so that commands in other shells print working links."""
    try:
        port = int((data_dir / "port").read_text())
    except (FileNotFoundError, ValueError):
        port = DEFAULT_PORT
    return f"http://localhost:{port}"


def remember_port(data_dir: Path, port: int) -> None:
    (data_dir / "port").write_text(str(port))
