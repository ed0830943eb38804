"""Streamed questions over many organizations: at the peer's pace times ten, faster, all at once, and past capacity.

    python -m benchmarks.load SET [--judge JUDGE] [--rates 30 40 50] [--folder KEEP]

The clients, the fake model and PostgreSQL share the machine with the product. It fails on an error, a mixed
organization, a wrong ledger, or more than 30 connections or 2 GB. Rates and waits are only shown.
"""

import argparse
import secrets
import statistics
import sys
import threading
from collections import Counter
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace
from typing import Any

import httpx
import psutil
import psycopg
import uvloop
from prometheus_client.parser import text_string_to_metric_families

from benchmarks.bench import show
from benchmarks.campus import Campus, School, campus_of, questions_in
from benchmarks.peers import PEERS, score_peer
from benchmarks.traffic import Asking, arrivals, distinct, most_open, most_streaming
from retrieval.programs import cache_dir
from tutor.local import postgres

TOKEN = secrets.token_hex(20)
PEER_QUESTIONS = 20
SLOW_ANSWER_SECONDS = 30
REFUSED_AT_MOST = 0.02  # These never stream, so that many more are asked.
MOST_CONNECTIONS, MOST_BYTES = 30, 2 * 10**9
HEADERS = [
    *("", "asked", "served", "503", "errors", "shed", "first text p50, s", "p95, s", "most open", "most streaming"),
    *("CPU ms each: web", "PostgreSQL", "connections", "web and worker, MiB"),
]


class Watch(threading.Thread):
    """The most connections and memory seen. Pages that processes share are counted once."""

    def __init__(self, campus: Campus) -> None:
        super().__init__()
        self.campus, self.done = campus, threading.Event()
        self.connections = self.memory = 0

    def run(self) -> None:
        others = "FROM pg_stat_activity WHERE backend_type = 'client backend' AND pid <> pg_backend_pid()"
        with psycopg.connect(postgres.url(self.campus.instance.data_dir), autocommit=True) as database:
            while not self.done.wait(2):
                self.connections = max(self.connections, *database.execute(f"SELECT count(*) {others}").fetchall()[0])
                with suppress(psutil.NoSuchProcess):
                    processes = [*family(self.campus, "web"), *family(self.campus, "worker")]
                    self.memory = max(self.memory, sum(process.memory_full_info().pss for process in processes))


def family(campus: Campus, service: str) -> list[psutil.Process]:
    parent = campus.instance.process_of(service)
    return [parent, *parent.children()]


def totals(campus: Campus) -> Counter[str]:
    """Searches by outcome, and CPU seconds by service."""
    text = httpx.get(f"{campus.instance.url}/metrics", headers={"Authorization": f"Bearer {TOKEN}"}, timeout=60).text
    [searches] = (metric for metric in text_string_to_metric_families(text) if metric.name == "tutor_searches")
    counts: Counter[Any] = Counter({sample.labels["outcome"]: sample.value for sample in searches.samples})
    for service in ("web", "postgres"):
        for process in family(campus, service):
            with suppress(psutil.NoSuchProcess):
                counts[service] += sum(process.cpu_times()[:4])
    return counts


class Run:
    def __init__(self, campus: Campus, schools: list[School], questions: list[str]) -> None:
        self.campus, self.schools, self.askings = campus, schools, distinct(schools, questions)
        self.charged_before = campus.charged(schools)
        self.asked: list[Asking] = []
        self.rows: list[list[object]] = []
        self.watches: list[Watch] = []

    def phase(self, name: str, rate: float, seconds: float, on_page: bool = False) -> None:
        before, watch = totals(self.campus), Watch(self.campus)
        watch.start()
        askings = (replace(asking, on_page=on_page) for asking in self.askings)
        asked = uvloop.run(arrivals(self.campus.instance.url, askings, rate, seconds))
        watch.done.set()
        watch.join()
        spent, served = totals(self.campus) - before, [one for one in asked if is_served(one)]
        waits = statistics.quantiles([one.first_text or 0 for one in served], n=20)
        turned_away = sum(map(is_turned_away, asked))
        self.asked += asked
        self.watches.append(watch)
        self.rows.append(
            [
                *(name, len(asked), len(served), turned_away, len(asked) - len(served) - turned_away),
                *(f"{spent['shed'] / len(served):.0%}", waits[9], waits[18], most_open(served), most_streaming(served)),
                *(round(1000 * spent[service] / len(served)) for service in ("web", "postgres")),
                *(watch.connections, watch.memory // 2**20),
            ]
        )
        print(self.rows[-1], file=sys.stderr)

    def broken_promises(self) -> dict[str, int]:
        answered = Counter(one.school.slug for one in self.asked if one.outcome == "answered")
        charged = self.campus.charged(self.schools)
        return {
            "errors": sum(not (is_served(one) or is_turned_away(one)) for one in self.asked),
            "phases with too many connections": sum(each.connections > MOST_CONNECTIONS for each in self.watches),
            "phases with too much memory": sum(each.memory > MOST_BYTES for each in self.watches),
            "answers from the cache": sum(one.body.get("usage", {}).get("cached", 0) for one in self.asked),
            "citations of another organization": sum(one.cites_a_stranger for one in self.asked),
            "ledgers that differ from the answers delivered": sum(
                charged[slug] - before != answered[slug] for slug, before in self.charged_before.items()
            ),
        }


def is_served(asking: Asking) -> bool:
    """Quotes would mean that the model's answer was lost."""
    return asking.outcome in ("answered", "refused")


def is_turned_away(asking: Asking) -> bool:
    return (asking.status, asking.outcome) == (503, "overloaded") and "retry-after" in asking.headers


def parsed_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    add = parser.add_argument
    add("set", type=Path, help="a labelled set. Each organization gets all its documents as one course")
    add("--judge", type=Path, help="the folder that holds score.py. With it, the default peer is timed first")
    add("--peer-environment", type=Path, default=cache_dir() / "peer")
    add("--organizations", type=int, default=50)
    add("--rates", type=float, nargs="*", default=[35, 40, 45, 50], help="questions a second")
    add("--page-rates", type=float, nargs="*", default=[25, 30], help="the same, asked by signed-in learners")
    add("--seconds", type=float, default=20, help="at each rate")
    add("--burst", type=int, default=500, help="questions that arrive within one second")
    add("--flood", type=float, default=120, help="a rate far past capacity, kept up for 45 s")
    add("--folder", type=Path, help="keep the organizations here for another run")
    return parser.parse_args()


def main() -> None:
    options = parsed_arguments()
    phases = [(f"{rate:g} a second", rate, options.seconds) for rate in options.rates]
    if options.judge:
        bench: Any = SimpleNamespace(options=options)
        median = score_peer(bench, PEERS["default peer"], [options.set], PEER_QUESTIONS)[options.set.name][
            "search_p50_ms"
        ]
        print(f"The default peer's median search takes {median:.0f} ms: {1000 / median:.2f} a second.")
        phases.insert(0, (f"{10_000 / median:.1f} a second, 10 times the peer", 10_000 / median, options.seconds))
    phases += [(f"{rate:g} a second, on the chat page", rate, options.seconds, True) for rate in options.page_rates]
    if options.burst:
        phases.append((f"{options.burst} at once", options.burst, 1))
    if options.flood:
        phases += [(f"{options.flood:g} a second", options.flood, 45), ("then 20 a second", 20, 5)]
    with campus_of(sorted(options.set.glob("docs/*/*")), options.folder, TUTOR_METRICS_TOKEN=TOKEN) as campus:
        run = Run(campus, campus.schools(options.organizations), questions_in(options.set))
        for phase in [("warming up", 30, 20), *phases]:
            run.phase(*phase)
        if options.burst:
            # Otherwise the first answers of a burst have ended before the last ones begin.
            campus.model.stop()
            campus.model.start(SLOW_ANSWER_SECONDS)
            count = round(options.burst * (1 + REFUSED_AT_MOST))
            run.phase(f"{count} at once, answers of {SLOW_ANSWER_SECONDS} s", count, 1)
        broken = run.broken_promises()
    show("Load", HEADERS, run.rows, ", ".join(f"{count} {what}" for what, count in broken.items()) + ".", digits=2)
    sys.exit(any(broken.values()))


if __name__ == "__main__":
    main()
