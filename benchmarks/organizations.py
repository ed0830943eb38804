"""What a server with 1,000 organizations costs, beside one with 10.

python -m benchmarks.organizations [--count 1000] [--folder KEEP]
"""

import argparse
import random
import statistics
import time
from pathlib import Path

import httpx

from benchmarks.bench import show
from benchmarks.campus import Campus, School, campus_of
from benchmarks.load import family
from tests.live import CHECKOUT

FEW, REQUESTS, ROUNDS = 10, 200, 8
FILES = [CHECKOUT / "tutor" / "local" / "demo_course" / "syllabus.md"]


def medians(campus: Campus, schools: list[School]) -> list[float]:
    """In ms, for a listing and for a search, with the organizations taking turns."""
    times: dict[str, list[float]] = {"courses": [], "search": []}
    with httpx.Client(base_url=f"{campus.instance.url}/api/v1") as api:
        for number in range(REQUESTS):
            school = schools[number % len(schools)]
            question = {"course_id": school.course_id, "query": f"When is homework {number} due?"}
            for method, path, body in (("GET", "courses", None), ("POST", "search", question)):
                started = time.perf_counter()
                response = api.request(method, path, json=body, headers={"Authorization": f"Bearer {school.key}"})
                times[path].append(1000 * (time.perf_counter() - started))
                response.raise_for_status()
    return [statistics.median(each) for each in times.values()]


def figures(count: int, folder: Path | None) -> list[float]:
    with campus_of(FILES, folder and folder / str(count)) as campus:
        schools = campus.schools(count)
        campus.instance.stop()
        started = time.perf_counter()
        campus.instance.start()
        start_up = 1000 * (time.perf_counter() - started)
        medians(campus, schools[:FEW])  # The new processes warm up.
        few, many = medians(campus, schools[:FEW]), schools[-REQUESTS:]
        # Each connection reads an organization's catalogue when it first serves it.
        rounds = [medians(campus, random.Random(seed).sample(many, len(many))) for seed in range(ROUNDS)]
        memory = sum(process.memory_full_info().uss for process in family(campus, "postgres")) / 2**20
        return [start_up, *few, *rounds[0], *rounds[-1], memory]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--count", type=int, default=1000)
    parser.add_argument("--folder", type=Path, help="keep the organizations here for another run")
    options = parser.parse_args()
    requests = [
        f"{request}, {who}"
        for who in (
            f"the same {FEW} ask",
            f"{REQUESTS} ask for the first time",
            f"{REQUESTS} ask for the {ROUNDS}th time",
        )
        for request in ("course list", "search")
    ]
    names = [*(f"{timed}, ms" for timed in ("start-up", *requests)), "PostgreSQL's private memory afterwards, MiB"]
    rows = zip(names, figures(FEW, options.folder), figures(options.count, options.folder), strict=True)
    headers = ["", f"{FEW}", f"{options.count:,}", "ratio"]
    show("Organizations", headers, [[name, few, many, many / few] for name, few, many in rows], digits=2)


if __name__ == "__main__":
    main()
