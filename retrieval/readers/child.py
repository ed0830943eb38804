"""The process that parses files: it answers one request at a time, until its parent goes away."""

import contextlib
import json
import os
import queue
import resource
import shutil
import signal
import sys
import threading
import traceback
from pathlib import Path
from typing import Any

from retrieval.extraction import UnreadableDocument
from retrieval.readers import limits, tasks
from retrieval.readers.formats import FORMATS, damaged
from retrieval.readers.source import Source
from retrieval.readers.translation import _

Message = dict[str, Any]
# Memory is rarely handed back, so a child that has grown past this is replaced.
REUSABLE_BYTES = 300 * limits.MB
DEEPEST_CALLS = 7_000  # Old web pages never close their tags, and the parser nests them up to 2,048 deep.


class Parent:
    def __init__(self) -> None:
        self.replies = os.fdopen(os.dup(1), "w")
        os.dup2(2, 1)  # What a library prints must not pass for a reply.
        self.requests: queue.SimpleQueue[Message] = queue.SimpleQueue()
        threading.Thread(target=self.listen, daemon=True).start()

    def listen(self) -> None:
        for line in sys.stdin:
            self.requests.put(json.loads(line))
        self.leave()

    def leave(self) -> None:
        shutil.rmtree(os.environ["TMPDIR"], ignore_errors=True)
        os.killpg(os.getpid(), signal.SIGKILL)

    def send(self, message: Message) -> None:
        try:
            print(json.dumps(message), file=self.replies, flush=True)
        except BrokenPipeError:
            self.leave()

    def report(self, fraction: float) -> None:
        self.send({"progress": fraction})

    def program(self, name: str) -> Path:
        self.send({"program": name})
        if path := self.requests.get()["path"]:
            return Path(path)
        message = _(
            "Reading it needs the program %s, which the server could not download. "
            "Retry later, or ask the operator to check the server's connection."
        )
        raise UnreadableDocument(message % name)


def answer(request: Message, parent: Parent) -> Message:
    source = Source(Path(request.pop("path")), request.pop("suffix", ""), parent.report, parent.program)
    try:
        return {"result": getattr(tasks, request.pop("task"))(source, **request), "reusable": True}
    except UnreadableDocument as refusal:
        return {"refusal": str(refusal), "reusable": True}
    except MemoryError:
        return {
            "refusal": _("This file needs too much memory to read. Split it into smaller files."),
            "reusable": False,
        }
    except Exception as error:
        # Parsers raise every kind of error on damaged input. The place is logged; the message may quote the file.
        place = traceback.extract_tb(error.__traceback__)[-1]
        return {
            "refusal": str(damaged(FORMATS[source.suffix].label if source.suffix else _("file"))),
            "fault": f"{type(error).__name__} at {place.filename}:{place.lineno}",
            "reusable": False,
        }


def serve() -> None:
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    with contextlib.suppress(ValueError):  # The operator's own limit is lower, or the system has no such limit.
        # Not RLIMIT_AS: pandoc reserves a terabyte of addresses that it never uses.
        resource.setrlimit(resource.RLIMIT_DATA, (limits.MEMORY_BYTES, limits.MEMORY_BYTES))
    sys.setrecursionlimit(DEEPEST_CALLS)
    parent = Parent()
    while True:
        reply = answer(parent.requests.get(), parent)
        reply["reusable"] &= resident_bytes() < REUSABLE_BYTES
        parent.send(reply)


def resident_bytes() -> int:
    if sys.platform == "linux":  # Its ru_maxrss starts at the size of the parent.
        return int(Path("/proc/self/statm").read_text().split()[1]) * resource.getpagesize()
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss


if __name__ == "__main__":
    serve()
