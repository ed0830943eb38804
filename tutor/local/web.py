"""The web server: `python -m tutor.local.web HOST PORT SECONDS_TO_FINISH`."""

import asyncio
import gc
import multiprocessing
import os
import socket
import sys
from contextlib import suppress
from functools import partial
from importlib import import_module

import uvicorn
from django.conf import settings

from retrieval.index.inference.loading import device
from tenants import metrics
from tutor.local.forks import serve_in_forks
from tutor.local.stopping import SECONDS_TO_SAVE
from tutor.site.asgi import application


class Server(uvicorn.Server):
    async def on_tick(self, counter: int) -> bool:
        """A fork that outlived its parent would keep the port from the next server."""
        parent = multiprocessing.parent_process()
        return await super().on_tick(counter) or bool(parent and parent.pid != os.getppid())

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        """The port closes first. A proxy then tries another server, and requests on their way here are still read."""
        for listener in self.servers:
            listener.close()
        # A second before Uvicorn gives up on them, since that comes after its lame duck time.
        asyncio.get_running_loop().call_later(self.config.timeout_graceful_shutdown or 0, self.hang_up)
        await super().shutdown(sockets)
        # The signal is raised again after this, so the process ends without running its tasks or exit handlers.
        if not self.force_exit and (cut_off := asyncio.all_tasks() - {asyncio.current_task()}):
            await asyncio.wait(cut_off, timeout=SECONDS_TO_SAVE)
        metrics.send()

    def hang_up(self) -> None:
        """Answers that are still streaming then end as they do when their learner presses Stop."""
        for connection in list(self.server_state.connections):
            connection.transport.abort()


def serve(config: uvicorn.Config, listener: socket.socket) -> None:
    async def serving() -> None:
        async with import_module("tutor.llm.clients").kept_open():
            await Server(config).serve([listener])

    with suppress(KeyboardInterrupt), asyncio.Runner(loop_factory=config.get_loop_factory()) as runner:
        runner.run(serving())


if __name__ == "__main__":
    # The index needs Django set up. Both are loaded before the port opens, so that healthy means able to answer.
    import_module("retrieval.index.api").warm_up()
    import_module(settings.ROOT_URLCONF)
    import_module("anthropic.resources")  # Otherwise the first answer imports it, on the event loop.
    host, port, seconds_to_finish = sys.argv[1:]
    config = uvicorn.Config(
        application,
        host=host,
        port=int(port),
        lifespan="off",
        ws="none",
        forwarded_allow_ips=[str(network) for network in settings.TRUSTED_PROXIES],
        server_header=False,
        # Django's settings log instead. An access log would hold the sign-in links that paths carry.
        log_config=None,
        access_log=False,
        # Longer than a proxy keeps an idle connection, so that it never sends a request down one that is closing.
        timeout_keep_alive=75,
        timeout_lame_duck=1,
        timeout_graceful_shutdown=int(seconds_to_finish),
    )
    # Otherwise the collector walks every imported module again and again, and stops all answers while it does.
    gc.freeze()
    gc.set_threshold(20_000)
    listener = config.bind_socket()
    if settings.WEB_PROCESSES > 1 and device() == "cpu":  # A GPU cannot be used after a fork.
        serve_in_forks(settings.WEB_PROCESSES, listener, partial(serve, config, listener))
    else:
        serve(config, listener)
