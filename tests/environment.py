"""Loaded before Django's settings: gives the test run a data folder and a port of its own."""

import atexit
import os
import shutil
import socket
import tempfile
from pathlib import Path


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


for name in list(os.environ):
    if name.startswith(("TUTOR_", "DATABASE_URL", "REDIS_URL", "EMAIL_URL")) and name != "TUTOR_CACHE_DIR":
        del os.environ[name]

# Bound from the start, so that nothing else takes the port before the first test needs the server.
LISTENER = socket.create_server(("127.0.0.1", 0))
PORT = LISTENER.getsockname()[1]
SCRATCH = Path(tempfile.mkdtemp(prefix="tutor-test-"))
SCRATCH.chmod(0o711)  # Under root, Postgres runs as another user.
atexit.register(shutil.rmtree, SCRATCH, ignore_errors=True)
DATA_DIR = SCRATCH / "data"

os.environ |= {
    "TUTOR_DATA_DIR": str(DATA_DIR),
    "TUTOR_URL": f"http://localhost:{PORT}",
    "TUTOR_DATABASE_POOL": "20",
    "TUTOR_IS_WEB": "true",
}
