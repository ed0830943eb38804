"""The real `course-tutor serve`, with its own data folder and Celery worker, for tests that need real processes."""

import json
import os
import signal
import subprocess
import time
from contextlib import suppress
from pathlib import Path

import httpx
import psutil
import pytest

from tests.environment import free_port
from tutor.local.processes import management

CHECKOUT = Path(__file__).parent.parent
WEB_PROCESSES = 2


def wait_for(condition, seconds=180):
    """Return the first true result of `condition()`."""
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.05)
    return result


def alive(processes):
    def is_alive(process):
        with suppress(psutil.NoSuchProcess):
            return process.is_running() and process.status() != psutil.STATUS_ZOMBIE

    return [process for process in processes if is_alive(process)]


def add_document(api, course_id, name, content):
    """Upload it, and wait until a worker has indexed it."""
    upload = api.post("/ingest/document", data={"course_id": course_id}, files={"file": (name, content)}).json()
    job = f"/ingest/jobs/{upload['ingest_job_id']}"
    wait_for(lambda: api.get(job).json()["status"] in ("ready", "failed"))
    assert api.get(job).json()["status"] == "ready", api.get(job).json()


class Instance:
    """`with Instance(folder, TUTOR_MODEL="...") as instance:` serves until the block ends."""

    def __init__(self, folder, *arguments, **variables):
        self.data_dir = folder / "data"
        self.log = folder / "serve.log"
        self.port = free_port()
        self.arguments = arguments
        for_the_tests = ("TUTOR_URL", "TUTOR_DATABASE_POOL", "TUTOR_IS_WEB")
        inherited = {name: value for name, value in os.environ.items() if name not in for_the_tests}
        self.environment = inherited | {"TUTOR_DATA_DIR": str(self.data_dir), "PYTHONPATH": str(CHECKOUT), **variables}
        self.process = None
        folder.mkdir(parents=True, exist_ok=True)

    def __enter__(self):
        try:
            self.start()
        except BaseException:
            self.stop()
            raise
        return self

    def __exit__(self, *exception):
        self.stop()

    @property
    def url(self):
        return f"http://localhost:{self.port}"

    @property
    def output(self):
        return self.log.read_text()

    def start(self):
        self.log.unlink(missing_ok=True)  # What is left of a killed run may still write to the old one.
        with self.log.open("w") as log:
            command = management("serve", "--port", str(self.port), *self.arguments)
            self.process = subprocess.Popen(command, env=self.environment, stdout=log, stderr=log)
        self.wait_for_output("Press Ctrl-C")

    def wait_for_output(self, text):
        wait_for(lambda: text in self.output or "Traceback" in self.output or self.process.poll() is not None, 300)
        assert text in self.output, self.output

    def stop(self, how=signal.SIGINT):
        self.process.send_signal(how)
        return self.process.wait(90)

    def processes(self):
        return psutil.Process(self.process.pid).children(recursive=True)

    def process_of(self, service):
        return psutil.Process(int((self.data_dir / "run" / f"{service}.pid").read_text().split()[0]))

    def is_healthy(self):
        with suppress(httpx.TransportError):
            return httpx.get(f"{self.url}/healthz", timeout=60).status_code == 200
        return False

    def run(self, *arguments):
        """A management command, as from another shell."""
        return subprocess.run(management(*map(str, arguments)), env=self.environment, capture_output=True, text=True)

    def create_org(self, slug):
        done = self.run("create_org", slug, "--owner", f"owner@{slug}.example", "--json")
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    def api(self, key):
        return httpx.Client(base_url=f"{self.url}/api/v1", headers={"Authorization": f"Bearer {key}"}, timeout=120)


@pytest.fixture(scope="session")
def served(tmp_path_factory):
    """One instance for the whole run, in quote mode. Tests leave it running, and make organizations of their own."""
    # Too long for a socket address, and with characters that a URL must quote.
    folder = tmp_path_factory.mktemp("served") / f"Übung & co {'x' * 80}"
    with Instance(folder, TUTOR_WEB_PROCESSES=str(WEB_PROCESSES)) as instance:
        yield instance
