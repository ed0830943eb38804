"""Python runs on one core at a time, so a web server is several processes that accept from one socket.

They are forked once all is loaded, and so share the memory of the code and the models. Uvicorn's own workers would
each load their own.
"""

import logging
import multiprocessing
import signal
import socket
import time
from collections.abc import Callable
from multiprocessing.connection import wait

from tutor.local.stopping import until_stopped

logger = logging.getLogger(__name__)

SECONDS_BETWEEN_REPLACEMENTS = 1


def serve_in_forks(count: int, listener: socket.socket, serve: Callable[[], None]) -> None:
    """Replaces a process that dies. On a signal to stop, passes it on and waits for all of them."""

    def in_fork() -> None:
        signal.signal(signal.SIGTERM, signal.SIG_DFL)
        signal.signal(signal.SIGHUP, signal.SIG_IGN)  # The parent gets it too, and passes it on as SIGTERM.
        serve()

    with until_stopped(), listener:
        while True:
            forks = multiprocessing.active_children()
            while len(forks) < count:
                forks.append(multiprocessing.get_context("fork").Process(target=in_fork))
                forks[-1].start()
            wait([process.sentinel for process in forks])
            logger.error("A web process has died, and will be replaced")
            time.sleep(SECONDS_BETWEEN_REPLACEMENTS)
    forks = multiprocessing.active_children()
    for process in forks:
        process.terminate()
    for process in forks:
        process.join()
