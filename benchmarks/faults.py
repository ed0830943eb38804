"""Kills each process in turn, stalls the model and fills the disk, while questions, uploads and payments arrive.

    python -m benchmarks.faults [--only web postgres ...]

Filling the disk needs root, to mount a small tmpfs as the data folder. It fails if anything accepted is lost.
"""

import argparse
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import time
from collections import Counter
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from pathlib import Path
from uuid import uuid4

import httpx
import psutil
import uvloop

from benchmarks.bench import show
from benchmarks.campus import Campus, School, campus_of
from benchmarks.traffic import Asking, arrivals, distinct
from tests.environment import SCRATCH
from tests.fakes.stripe.server import KEY, WEBHOOK_SECRET, FakeStripe, Server
from tests.live import CHECKOUT, wait_for

SCHOOLS, RATE, SECONDS, FAULT_AT, ANSWER_TIMEOUT = 3, 10, 13, 4, 10
PACK = 1000
DISK = "1g"
FILES = [CHECKOUT / "tutor" / "local" / "demo_course" / "syllabus.md"]
QUESTIONS = [f"When is the midterm exam? This is question {number}." for number in range(2000)]


def kill(service: str, campus: Campus) -> None:
    parent = campus.instance.process_of(service)
    for process in [parent, *parent.children()]:
        with suppress(psutil.NoSuchProcess):
            process.kill()


def stall_model(campus: Campus) -> None:
    campus.model.process.send_signal(signal.SIGSTOP)
    time.sleep(ANSWER_TIMEOUT + 1)
    campus.model.process.send_signal(signal.SIGCONT)


def fill_disk(campus: Campus) -> None:
    folder = campus.instance.data_dir
    assert folder.is_mount(), "Only a filesystem of its own is ever filled."
    with (folder / "ballast").open("wb", buffering=0) as ballast:
        with suppress(OSError):
            os.posix_fallocate(ballast.fileno(), 0, shutil.disk_usage(folder).free - 2**20)
            while True:
                ballast.seek(0, os.SEEK_END)
                ballast.write(bytes(4096))
        time.sleep(5)
    (folder / "ballast").unlink()


FAULTS: dict[str, Callable[[Campus], None]] = {
    **{service: partial(kill, service) for service in ("web", "worker", "valkey", "postgres")},
    "model": stall_model,
    "disk": fill_disk,
}


@dataclass
class Staff:
    """One organization's staff, who upload notes and buy packs all through a fault."""

    campus: Campus
    school: School
    stripe: FakeStripe
    jobs: list[str] = field(default_factory=list)
    packs_paid: int = 0
    told: Counter[str] = field(default_factory=Counter)

    def work(self) -> None:
        until = time.monotonic() + SECONDS
        with self.campus.instance.api(self.school.key) as api:
            while time.monotonic() < until:
                note = {"course_id": self.school.course_id, "source": f"{self.school.slug} {uuid4()}.txt"}
                if upload := self.post(api, "/ingest/document", note | {"content": f"Locker {uuid4()} is free."}):
                    self.jobs.append(upload["ingest_job_id"])
                self.deliver_events()
                if checkout := self.post(api, "/billing/pack", {"pack": "thousand"}):
                    self.stripe.pay(self.stripe.session_at(checkout["url"]))
                    self.packs_paid += 1
                time.sleep(0.5)

    def post(self, api: httpx.Client, path: str, body: dict[str, str]) -> dict[str, str] | None:
        with suppress(httpx.TransportError):
            response = api.post(path, json=body)
            if response.is_success:
                return response.json()
            self.told[response.json()["code"]] += 1
        return None

    def deliver_events(self) -> bool:
        """As Stripe does, until each is acknowledged."""
        for event in self.stripe.take_events():
            with suppress(httpx.TransportError):
                if self.stripe.send(event).is_success:
                    continue
            self.stripe.events.append(event)
        return not self.stripe.events

    def uploads_lost(self) -> int:
        def ended(job: str) -> str | None:
            status = self.campus.get(self.school, f"/ingest/jobs/{job}")["status"]
            return status if status in ("ready", "failed") else None

        return sum(wait_for(partial(ended, job)) == "failed" for job in self.jobs)

    def payments_lost(self) -> int:
        wait_for(self.deliver_events)
        return self.packs_paid - self.campus.get(self.school, "/usage")["pack_questions_left"] // PACK


def suffer(campus: Campus, fault: str, askings: Iterator[Asking], staff: Staff) -> tuple[list[Asking], list[object]]:
    staff.told.clear()
    with ThreadPoolExecutor() as pool:
        traffic = pool.submit(uvloop.run, arrivals(campus.instance.url, askings, RATE, SECONDS))
        working = pool.submit(staff.work)
        time.sleep(FAULT_AT)
        FAULTS[fault](campus)
        ended = time.monotonic()
        wait_for(partial(can_search, campus, staff.school))
        back_after = time.monotonic() - ended
        asked, _ = traffic.result(), working.result()
    told = [Counter(one.outcome for one in asked), staff.told]
    return asked, [fault, *(", ".join(f"{n} {what}" for what, n in each.most_common()) for each in told), back_after]


def can_search(campus: Campus, school: School) -> bool:
    with suppress(httpx.TransportError), campus.instance.api(school.key) as api:
        found = api.post("/search", json={"course_id": school.course_id, "query": "midterm"})
        return found.is_success and api.get(f"{campus.instance.url}/readyz").is_success
    return False


def answers_lost(campus: Campus, delivered: list[Asking]) -> int:
    with httpx.Client(base_url=f"{campus.instance.url}/api/v1") as api:
        saved = (
            api.get(f"/messages/{one.body['message_id']}", headers={"Authorization": f"Bearer {one.school.key}"})
            for one in delivered
        )
        return sum(kept.json().get("answer") != one.body["answer"] for kept, one in zip(saved, delivered, strict=True))


@contextmanager
def small_disk(folder: Path) -> Iterator[None]:
    folder.mkdir()
    subprocess.run(["mount", "-t", "tmpfs", "-o", f"size={DISK},mode=700", "tmpfs", folder], check=True)
    try:
        yield
    finally:
        subprocess.run(["umount", "--lazy", folder], check=True)


def main(stack: ExitStack) -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--only", nargs="+", choices=FAULTS, default=[*FAULTS])
    faults = parser.parse_args().only
    folder = Path(stack.enter_context(tempfile.TemporaryDirectory(dir=SCRATCH)))
    if "disk" in faults:
        stack.enter_context(small_disk(folder / "data"))
    server = stack.enter_context(Server())
    settings = {"SECRET_KEY": KEY, "WEBHOOK_SECRET": WEBHOOK_SECRET, "API_BASE": server.url}
    settings = {f"TUTOR_STRIPE_{name}": value for name, value in settings.items()}
    campus = stack.enter_context(campus_of(FILES, folder, TUTOR_ANSWER_TIMEOUT=str(ANSWER_TIMEOUT), **settings))
    server.fake = FakeStripe(server.url, f"{campus.instance.url}/billing/webhook", server.http)
    campus.instance.run("sync_stripe").check_returncode()
    schools = campus.schools(SCHOOLS)
    askings, staff, asked, rows = distinct(schools, QUESTIONS), Staff(campus, schools[0], server.fake), [], []
    for fault in faults:
        during, row = suffer(campus, fault, askings, staff)
        asked += during
        rows.append(row)
        print(row, file=sys.stderr)
    delivered = [one for one in asked if "message_id" in one.body]
    answered = sum(one.outcome == "answered" for one in asked)
    lost = {
        f"of {len(staff.jobs)} accepted uploads lost": staff.uploads_lost(),
        f"of {len(delivered)} delivered answers lost": answers_lost(campus, delivered),
        f"of {staff.packs_paid} payments lost": staff.payments_lost(),
        f"charges more or fewer than the {answered} model answers": sum(campus.charged(schools).values()) - answered,
        "unexplained errors": sum(one.outcome == "server_error" for one in asked),
    }
    headers = ["fault", "questions", "uploads and purchases refused", "back after, s"]
    show("Faults", headers, rows, ", ".join(f"{count} {what}" for what, count in lost.items()) + ".", digits=1)
    if any(lost.values()):
        sys.exit(campus.instance.output[-3000:])


if __name__ == "__main__":
    with ExitStack() as running:
        main(running)
