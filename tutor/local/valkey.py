"""The embedded Valkey server: cache and job queue. It listens only on a socket inside its own private folder."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import redis

from retrieval import programs
from tutor.local.folders import link_short_path, private_folder, short_path
from tutor.local.service import Service

PACKAGES = ("valkey-server",)


def url(data_dir: Path) -> str:
    """As redis-py and Django's cache spell it."""
    return f"unix://{short_path(data_dir)}/valkey/valkey.sock"


def broker_url(redis_url: str) -> str:
    """The same server as Celery spells it. On a socket the queue gets its own database, apart from the cache."""
    if not redis_url.startswith("unix://"):
        return redis_url
    return f"redis+socket://{redis_url.removeprefix('unix://').partition('?')[0]}?virtual_host=1"


def is_ready(data_dir: Path) -> bool:
    try:
        with redis.Redis.from_url(url(data_dir), socket_timeout=2) as client:
            return bool(client.ping())
    except redis.RedisError:
        return False


@contextmanager
def running(data_dir: Path, *, durable: bool = True) -> Iterator[str]:
    with service(data_dir, durable=durable):
        yield url(data_dir)


def service(data_dir: Path, *, durable: bool = True) -> Service:
    settings = {
        "port": "0",
        "unixsocket": "valkey.sock",
        "unixsocketperm": "600",
        # Job state is in PostgreSQL. The snapshot only spares queued jobs a wait after a restart.
        "save": "60 1" if durable else "",
        "stop-writes-on-bgsave-error": "no",
        "shutdown-on-sigterm": "force",
    }
    server = programs.install("Valkey", PACKAGES) / "bin" / "valkey-server"
    return Service(
        "valkey",
        data_dir,
        [server, *(word for name, value in settings.items() for word in (f"--{name}", value))],
        is_ready=lambda: is_ready(data_dir),
        prepare=lambda: link_short_path(data_dir),
        options={"cwd": private_folder(data_dir, "valkey")},
        log_file=private_folder(data_dir, "logs") / "valkey.log",
    )
