"""A child process that is started, awaited and stopped, and that does not outlive its parent."""

import contextlib
import os
import signal
import subprocess
import time
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Self

import psutil
from filelock import FileLock, Timeout

from tutor.local.errors import CannotStart
from tutor.local.folders import private_folder

# Waits on a pipe that only we can write to. If we are killed, the pipe closes and it stops the service for us.
WATCHDOG = 'read -r _ || { kill -s "$1" "$2"; sleep 5; kill -s KILL -- "-$2"; }'
POLL_SECONDS = 0.02


@dataclass
class Service:
    name: str
    data_dir: Path
    command: Sequence[str | Path]
    is_ready: Callable[[], bool] = lambda: True
    prepare: Callable[[], None] = lambda: None
    """Runs before each start, when no other process of this service is alive."""
    options: dict[str, Any] = field(default_factory=dict)
    """Passed on to `subprocess.Popen`."""
    log_file: Path | None = None
    """Without one, the service writes to our standard error."""
    stop_signal: signal.Signals = signal.SIGTERM
    stop_seconds: float = 10
    start_seconds: float = 180

    def __post_init__(self) -> None:
        records = private_folder(self.data_dir, "run")
        self._lock = FileLock(records / f"{self.name}.lock", blocking=False, thread_local=False)
        self._pid_file = records / f"{self.name}.pid"
        self._process: subprocess.Popen[bytes] | None = None
        self._watchdog: subprocess.Popen[bytes] | None = None

    def __enter__(self) -> Self:
        try:
            self.start()
            self.wait_until_ready()
        except BaseException:
            self.stop()
            raise
        return self

    def __exit__(self, *exception: object) -> None:
        self.stop()

    @property
    def is_alive(self) -> bool:
        return self._process is not None and self._process.poll() is None

    def end_leftovers(self) -> None:
        """Take charge of this service, and end whatever is left of an earlier run."""
        try:
            self._lock.acquire()
        except Timeout:
            raise CannotStart(
                f"Another command is running {self.name} for {self.data_dir}. Stop it, or set another TUTOR_DATA_DIR."
            ) from None
        self._end_processes()

    def start(self) -> None:
        self.end_leftovers()
        self.prepare()
        if self.log_file and self.log_file.exists():
            self.log_file.replace(self.log_file.with_suffix(".previous.log"))
        with self.log_file.open("wb") if self.log_file else contextlib.nullcontext() as log:
            # In a group of its own, Ctrl-C does not reach it, so we can stop the services in order.
            defaults: dict[str, Any] = {"stdin": subprocess.DEVNULL, "stdout": log, "stderr": log, "process_group": 0}
            self._process = subprocess.Popen(self.command, **defaults | self.options)
        pid = self._process.pid
        self._watchdog = subprocess.Popen(
            ["/bin/sh", "-c", WATCHDOG, "watchdog", self.stop_signal.name.removeprefix("SIG"), str(pid)],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            start_new_session=True,
        )
        self._pid_file.write_text(_identity(psutil.Process(pid)))

    def wait_until_ready(self) -> None:
        deadline = time.monotonic() + self.start_seconds
        while not self.is_ready():
            if not self.is_alive or time.monotonic() > deadline:
                raise CannotStart(f"Could not start {self.name}. {self._where_to_look()}")
            time.sleep(POLL_SECONDS)

    def run_to_end(self) -> int:
        """For a service that ends by itself. Returns its exit status."""
        with self:
            assert self._process
            return self._process.wait()

    def begin_to_stop(self) -> None:
        """So that several services can wind down side by side."""
        if self._process:
            self._process.send_signal(self.stop_signal)

    def stop(self) -> None:
        if self._lock.is_locked:
            self._end_processes()
            self._lock.release(force=True)

    def _end_processes(self) -> None:
        """End the recorded process and its children, whether it is ours or was left by a run that was killed."""
        if leader := self._recorded_process():
            descendants = []
            with contextlib.suppress(psutil.NoSuchProcess):
                descendants = leader.children(recursive=True)
                leader.send_signal(self.stop_signal)
            deadline = time.monotonic() + self.stop_seconds
            while _is_running(leader) and time.monotonic() < deadline:
                time.sleep(POLL_SECONDS)
            for descendant in descendants:  # Some have left the group.
                with contextlib.suppress(psutil.NoSuchProcess):
                    descendant.kill()
        if started := self._process or leader:
            with contextlib.suppress(ProcessLookupError, PermissionError):
                os.killpg(started.pid, signal.SIGKILL)
        if self._process:
            self._process.wait()
        if self._watchdog:
            self._watchdog.communicate(b"dismissed\n")
        self._process = self._watchdog = None
        self._pid_file.unlink(missing_ok=True)

    def _recorded_process(self) -> psutil.Process | None:
        try:
            if self._process:
                return psutil.Process(self._process.pid) if self.is_alive else None
            record = self._pid_file.read_text()
            process = psutil.Process(int(record.partition(" ")[0]))
            return process if _identity(process) == record else None
        except (FileNotFoundError, ValueError, psutil.Error):
            return None

    def _where_to_look(self) -> str:
        if self.log_file is None:
            return "Its messages are above."
        lines = self.log_file.read_text(errors="replace").splitlines() or [""]
        cause = next((line for line in lines if "FATAL" in line), lines[-1])
        return f'It said "{cause.strip()}". The rest is in {self.log_file}.'


def _identity(process: psutil.Process) -> str:
    """The id with the start time, as an id alone may since have passed to a stranger's process."""
    return f"{process.pid} {process.create_time() - psutil.boot_time():.2f}"


def _is_running(process: psutil.Process) -> bool:
    try:
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False
