"""The parent's side of the child processes that parse files.

Children are started with `subprocess`, since a daemonic Celery worker may not use `multiprocessing` and a threaded
server must not fork. Starting one costs far more than reading a small file, so they are reused. Messages are lines of
JSON, not pickles: a child has handled untrusted bytes.
"""

import atexit
import contextlib
import json
import logging
import os
import selectors
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections import deque
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

from retrieval.extraction import UnreadableDocument
from retrieval.readers import limits, tools
from retrieval.readers.translation import _

logger = logging.getLogger(__name__)

Message = dict[str, Any]
HEARTBEAT_SECONDS = 1.0
IDLE_CHILDREN = 4
PASSED_ON = ("PYTHONPYCACHEPREFIX", "LD_LIBRARY_PATH", "TUTOR_LANGUAGE")
PACKAGE_ROOT = Path(__file__).resolve().parents[2]


class Child:
    def __init__(self) -> None:
        self.scratch = tempfile.mkdtemp(prefix="course-tutor-reader-")
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", "retrieval.readers.child"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,  # Parsers quote the document in their complaints.
            bufsize=0,
            cwd=self.scratch,
            # None of the server's secrets.
            env={"PYTHONPATH": str(PACKAGE_ROOT), "PYTHONUTF8": "1", "TMPDIR": self.scratch, "OMP_THREAD_LIMIT": "1"}
            | {name: os.environ[name] for name in PASSED_ON if name in os.environ},
            start_new_session=True,  # So that one signal also ends pandoc and tesseract.
        )
        assert self.process.stdin and self.process.stdout
        self.requests, self.replies = self.process.stdin, self.process.stdout
        self.unfinished = bytearray()

    def send(self, message: Message) -> None:
        data = json.dumps(message).encode() + b"\n"
        with contextlib.suppress(BrokenPipeError):  # `receive` reports the death.
            while data:
                data = data[self.requests.write(data) :]

    def receive(self) -> list[Message]:
        """The messages that arrive within a heartbeat."""
        with selectors.DefaultSelector() as selector:
            selector.register(self.replies, selectors.EVENT_READ)
            if not selector.select(HEARTBEAT_SECONDS):
                return []
        data = self.replies.read(1 << 16)
        if not data:
            raise UnreadableDocument(
                _("Reading this file crashed or ran out of memory. Export it again, or split it into smaller files.")
            )
        self.unfinished += data
        if b"\n" not in data:
            return []
        *lines, self.unfinished = self.unfinished.split(b"\n")
        return [json.loads(line) for line in lines]

    def kill(self) -> None:
        if self.process.returncode is None:
            with contextlib.suppress(ProcessLookupError, PermissionError):
                os.killpg(self.process.pid, signal.SIGKILL)
        self.process.wait()
        self.let_go()
        shutil.rmtree(self.scratch, ignore_errors=True)

    def let_go(self) -> None:
        self.requests.close()
        self.replies.close()


_idle: deque[Child] = deque()


def run(request: Message, seconds: float, progress: Callable[[float], None]) -> Message:
    child = _take_child()
    try:
        reply = _converse(child, request, seconds, progress)
    except BaseException:
        child.kill()
        raise
    if reply["reusable"] and len(_idle) < IDLE_CHILDREN:
        _idle.append(child)
    else:
        child.kill()
    if "fault" in reply:
        logger.warning("A reader gave up: %s", reply["fault"])
    if "refusal" in reply:
        raise UnreadableDocument(reply["refusal"])
    return reply["result"]


def _take_child() -> Child:
    while True:
        try:
            child = _idle.pop()
        except IndexError:
            return Child()
        if child.process.poll() is None:
            return child
        child.kill()


def _converse(child: Child, request: Message, seconds: float, progress: Callable[[float], None]) -> Message:
    child.send(request)
    fraction = 0.0
    started = heard = reported = time.monotonic()
    while True:
        for message in child.receive():
            if "reusable" in message:
                return message
            if "program" in message:
                program = tools.fetch(message["program"], partial(progress, fraction))
                child.send({"path": program and str(program)})
            fraction = message.get("progress", fraction)
            heard = time.monotonic()
        now = time.monotonic()
        if now - started > seconds or now - heard > limits.SILENT_SECONDS:
            raise UnreadableDocument(
                _("Reading this file took too long. Export it again, or split it into smaller files.")
            )
        if now - reported >= HEARTBEAT_SECONDS:
            progress(fraction)
            reported = now


@atexit.register
def _end_idle_children() -> None:
    while _idle:
        _idle.pop().kill()


def _disown_children() -> None:
    """A forked worker must not talk to its parent's children."""
    while _idle:
        _idle.pop().let_go()


os.register_at_fork(after_in_child=_disown_children)
