"""Runs a whole installation on one machine: starts its processes in order, restarts any that dies, stops them all."""

import errno
import http.client
import socket
import subprocess
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from typing import NoReturn

from django.conf import settings
from filelock import FileLock, Timeout

from tutor.local import embedded, processes
from tutor.local.errors import CannotStart
from tutor.local.folders import default_url, private_folder, remember_port
from tutor.local.service import Service
from tutor.local.stopping import SECONDS_TO_SAVE, until_stopped

SECONDS_TO_FINISH = 3
SECONDS_BETWEEN_RESTARTS = 5


def serve(host: str, port: int, *, demo: bool) -> None:
    folder = settings.DATA_DIR
    with sole_user_of(folder), ExitStack() as stack:
        web = Service(
            "web",
            folder,
            processes.web(host, port, seconds_to_finish=SECONDS_TO_FINISH),
            is_ready=lambda: is_healthy(host, port),
            stop_seconds=SECONDS_TO_FINISH + SECONDS_TO_SAVE + 1,
        )
        # A job that is cut short is taken up again when its lease ends.
        worker = Service(
            "worker", folder, processes.worker(), options={"stdout": subprocess.DEVNULL}, stop_seconds=SECONDS_TO_FINISH
        )
        scheduler = Service("scheduler", folder, processes.scheduler(), stop_seconds=SECONDS_TO_FINISH)
        for service in (web, worker, scheduler):
            service.end_leftovers()
        check_port_is_free(host, port)
        url_is_default = default_url(folder) == settings.TUTOR_URL
        remember_port(folder, port)

        with until_stopped():
            servers = [stack.enter_context(server) for server in embedded.services()]
            prepare(folder)
            for service in (worker, web, scheduler):
                stack.enter_context(service)
            for service in (worker, web):
                stack.callback(service.begin_to_stop)
            print(f"Course Tutor is running at {default_url(folder) if url_is_default else settings.TUTOR_URL}")
            print(f"Its data is in {folder}. Press Ctrl-C to stop.", flush=True)
            if demo:
                stack.enter_context(Service("demo", folder, processes.management("demo")))
            supervise([*servers, web, worker, scheduler])
        with suppress(OSError):  # The terminal may be gone.
            print("\nStopping ...", file=sys.stderr)


@contextmanager
def sole_user_of(folder: Path) -> Iterator[None]:
    lock = FileLock(private_folder(folder, "run") / "serve.lock", blocking=False)
    try:
        held = lock.acquire()
    except Timeout:
        raise CannotStart(
            f"Course Tutor is already running on {folder}. Stop it, or set TUTOR_DATA_DIR to another folder."
        ) from None
    with held:
        yield


def check_port_is_free(host: str, port: int) -> None:
    try:
        socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET).close()
    except (OSError, OverflowError) as error:
        if isinstance(error, OSError) and error.errno == errno.EADDRINUSE:
            cause = f"Port {port} is in use by another program"
        else:
            cause = f"Cannot listen on {host} port {port} ({error})"
        raise CannotStart(f"{cause}. Choose another with --port 8080, or with: make run PORT=8080") from error


def is_healthy(host: str, port: int) -> bool:
    with suppress(OSError, http.client.HTTPException), closing(http.client.HTTPConnection(host, port, 60)) as client:
        client.request("GET", "/healthz")
        return client.getresponse().status == 200
    return False


def prepare(folder: Path) -> None:
    """In a child, which reads the port just chosen, and takes with it the memory that exporting a model needs."""
    if status := Service("prepare", folder, processes.management("prepare")).run_to_end():
        sys.exit(status)  # The command has said why.


def supervise(services: Sequence[Service]) -> NoReturn:
    not_before = dict.fromkeys((service.name for service in services), 0.0)
    while True:
        for service in services:
            if not service.is_alive and time.monotonic() >= not_before[service.name]:
                print(f"The {service.name} process stopped. Starting it again.", file=sys.stderr)
                not_before[service.name] = time.monotonic() + SECONDS_BETWEEN_RESTARTS
                try:
                    service.start()
                except OSError as error:  # A full disk, say, which may pass.
                    print(f"Could not start {service.name}: {error.strerror}.", file=sys.stderr)
        time.sleep(0.25)
