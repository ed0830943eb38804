"""Programs that are not Python packages, fetched from conda-forge on first need."""

import asyncio
import hashlib
import os
import shutil
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

import platformdirs
from filelock import FileLock

# Packages embed their prefix, so it cannot be built elsewhere and renamed. This file, made last, vouches for it.
COMPLETE = ".complete"


class ProgramUnavailable(Exception):
    """A program could not be installed. The message gives the cause and the remedy."""


def cache_dir() -> Path:
    """The folder for downloads, shared by all data folders. Anything in it can be fetched again."""
    if chosen := os.environ.get("TUTOR_CACHE_DIR", "").strip(" '\""):
        folder = Path(chosen).expanduser().resolve()
    elif os.geteuid() == 0:
        # PostgreSQL drops root, and could then not reach its programs inside root's home.
        folder = Path("/var/cache/course-tutor")
    else:
        folder = platformdirs.user_cache_path("course-tutor")
    _make_readable_folder(folder)
    return folder


def install(name: str, specs: Sequence[str]) -> Path:
    """Return a prefix that holds the packages `specs`, with their commands in `bin/`."""
    digest = hashlib.sha256("\n".join(sorted(specs)).encode()).hexdigest()[:8]
    try:
        prefix = cache_dir() / "programs" / f"{name}-{digest}"
        if not (prefix / COMPLETE).exists():
            _make_readable_folder(prefix.parent)
            _install_in_child(name, specs, prefix)
    except OSError as error:
        raise ProgramUnavailable(
            f"Could not install {name}: {error}. Set TUTOR_CACHE_DIR to a writable folder with free space."
        ) from error
    return prefix


def _make_readable_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True)
    except FileExistsError:
        return
    folder.chmod(0o755)


def _install_in_child(name: str, specs: Sequence[str], prefix: Path) -> None:
    print(f"Downloading {name} (first use only) ...", file=sys.stderr, flush=True)
    # In a process of its own, because rattler starts native threads that do not survive a fork of the caller.
    command = [sys.executable, "-P", __file__, str(prefix), *specs]
    download = subprocess.run(command, stdout=subprocess.PIPE, text=True, umask=0o022, check=False)
    if download.returncode:
        cause = " ".join(download.stdout.split())[:300].rstrip(".") or "the download was interrupted"
        raise ProgramUnavailable(
            f"Could not download {name} from conda-forge: {cause}. "
            f"Check the network (set HTTPS_PROXY if you need a proxy) and the space in {cache_dir()}, and try again."
        )


async def _download(prefix: Path, specs: Sequence[str]) -> None:
    import rattler

    downloads = prefix.parent / "downloads"
    records = await rattler.solve(
        ["conda-forge"],
        specs,
        gateway=rattler.Gateway(cache_dir=downloads / "index"),
        virtual_packages=rattler.VirtualPackage.detect(),
    )
    megabytes = sum(record.size or 0 for record in records) / 1e6
    print(f"  {megabytes:.0f} MB", file=sys.stderr, flush=True)
    await rattler.install(records, prefix, cache_dir=downloads / "packages", show_progress=sys.stderr.isatty())


def _install_once(prefix: Path, specs: Sequence[str]) -> None:
    """The child holds the lock, as it may outlive a parent that is killed."""
    with FileLock(f"{prefix}.lock"):
        if not (prefix / COMPLETE).exists():
            shutil.rmtree(prefix, ignore_errors=True)
            asyncio.run(_download(prefix, specs))
            (prefix / COMPLETE).touch()


if __name__ == "__main__":
    status = 0
    try:
        _install_once(Path(sys.argv[1]), sys.argv[2:])
    except (Exception, KeyboardInterrupt) as failure:  # rattler's exceptions share no base class.
        print(failure, flush=True)
        status = 1
    # Its threads can crash an interpreter that is shutting down in order.
    os._exit(status)
