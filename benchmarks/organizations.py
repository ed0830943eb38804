"""What a server with 1,000 organizations costs, beside one with 10.

python -m benchmarks.organizations [--count 1000] [--folder KEEP]
"""

import argparse
import random
import statistics
import time
from collections.abc import Iterable
from contextlib import ExitStack
from pathlib import Path

import httpx

from benchmarks.bench import show
from benchmarks.campus import Campus, School, campus_of
from benchmarks.load import family
from tests.live import CHECKOUT

FEW, REQUESTS, STARTS = 10, 200, 3
FILES = [CHECKOUT / "tutor" / "local" / "demo_course" / "syllabus.md"]
ASKERS = ("an organization's first", f"the same {FEW} keep asking", "all keep asking")

Times = list[tuple[float, float]]


def times_of(api: httpx.Client, askers: Iterable[School]) -> Times:
    """In ms, a listing and a search for each."""

    def timed(school: School, method: str, path: str, body: object = None) -> float:
        started = time.perf_counter()
        api.request(method, path, json=body, headers={"Authorization": f"Bearer {school.key}"}).raise_for_status()
        return 1000 * (time.perf_counter() - started)

    return [
        (
            timed(school, "GET", "courses"),
            timed(
                school, "POST", "search", {"course_id": school.course_id, "query": f"When is homework {number} due?"}
            ),
        )
        for number, school in enumerate(askers)
    ]


class Server:
    def __init__(self, campus: Campus, count: int) -> None:
        self.campus, self.schools = campus, campus.schools(count)
        self.api = httpx.Client(base_url=f"{campus.instance.url}/api/v1", limits=httpx.Limits(keepalive_expiry=None))
        self.start_ups: list[float] = []
        self.times: dict[str, Times] = {askers: [] for askers in ASKERS}

    def restart(self) -> None:
        self.campus.instance.stop()
        started = time.perf_counter()
        self.campus.instance.start()
        self.start_ups.append(1000 * (time.perf_counter() - started))
        times_of(self.api, self.schools[:1] * 50)  # The new processes warm up.
        self.times[ASKERS[0]] += times_of(self.api, random.sample(self.schools[1:], FEW - 1))

    def take_turn(self) -> None:
        for askers, schools in zip(ASKERS[1:], (self.schools[:FEW], self.schools), strict=True):
            self.times[askers] += times_of(self.api, random.choices(schools, k=FEW))

    def figures(self) -> list[float]:
        medians = (statistics.median(each) for times in self.times.values() for each in zip(*times, strict=True))
        memory = sum(process.memory_full_info().uss for process in family(self.campus, "postgres")) / 2**20
        return [statistics.median(self.start_ups), *medians, memory]


def compare(servers: list[Server]) -> None:
    """They take turns, so that a slow spell of the machine falls on both."""
    for server in servers * STARTS:
        server.restart()
    for server in servers:
        times_of(server.api, server.schools)
    for server in servers * (REQUESTS // FEW):
        server.take_turn()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--count", type=int, default=1000)
    parser.add_argument("--folder", type=Path, help="keep the organizations here for another run")
    options = parser.parse_args()
    random.seed(0)
    with ExitStack() as stack:
        servers = [
            Server(stack.enter_context(campus_of(FILES, options.folder and options.folder / str(count))), count)
            for count in (FEW, options.count)
        ]
        compare(servers)
        figures = [server.figures() for server in servers]
    requests = [f"{request}, {askers}" for askers in ASKERS for request in ("course list", "search")]
    names = [*(f"{timed}, ms" for timed in ("start-up", *requests)), "PostgreSQL's private memory afterwards, MiB"]
    rows = [[name, few, many, many / few] for name, few, many in zip(names, *figures, strict=True)]
    show("Organizations", ["", f"{FEW}", f"{options.count:,}", "ratio"], rows, digits=2)


if __name__ == "__main__":
    main()
