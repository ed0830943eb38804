"""Measure the running product through its REST API, beside the judge's peer. It prints Markdown tables.

    python -m benchmarks SETS JUDGE [--only quality speed ...]

Times mean something only on a machine that is doing nothing else.
"""

import argparse
import os
import platform
import subprocess
import sys
import time
from pathlib import Path

from benchmarks import fairness, precision, quality, speed, uploads
from benchmarks.bench import Bench
from retrieval.programs import cache_dir


def scale(bench: Bench) -> None:
    subprocess.run([sys.executable, "-m", "benchmarks.scale", bench.options.sets], check=True)


PARTS = {
    "speed": speed.measure,
    "quality": quality.measure,
    "uploads": uploads.measure,
    "fairness": fairness.measure,
    "precision": precision.measure,
    "scale": scale,
}


def parsed_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__.splitlines()[0])
    add = parser.add_argument
    add("sets", type=Path, help="the folder that holds the labelled sets")
    add("judge", type=Path, help="the folder that holds score.py")
    add("--only", nargs="+", choices=PARTS, default=[*PARTS], help="by default all")
    add("--set", nargs="+", dest="named", metavar="NAME", help="the sets for quality and precision")
    add("--timed-set", default="textbook", metavar="NAME", help="the set for speed, uploads and fairness")
    add("--limit", type=int, default=150, help="questions of each kind, for quality and precision")
    add("--timed", type=int, default=40, help="questions for each timing")
    add("--peer-quality", action="store_true", help="score the peers again, rather than quote the judge's README")
    add("--peer-environment", type=Path, default=cache_dir() / "peer", help="built on first use")
    options = parser.parse_args()
    if not (options.judge / "score.py").is_file():
        parser.error(f"{options.judge} has no score.py")
    for name in [options.timed_set, *(options.named or [])]:
        if not (options.sets / name / "questions.jsonl").is_file():
            parser.error(f"{options.sets / name} has no questions.jsonl")
    if min(options.limit, options.timed) < 2:
        parser.error("--limit and --timed must be at least 2")
    return options


def main() -> None:
    options = parsed_arguments()
    print(f"{os.cpu_count()} cores, {platform.machine()}, load {os.getloadavg()[0]:.1f} at the start.", flush=True)
    with Bench(options) as bench:
        for name in filter(options.only.__contains__, PARTS):
            started = time.monotonic()
            PARTS[name](bench)
            print(f"({name} took {time.monotonic() - started:.0f} s)", file=sys.stderr)


if __name__ == "__main__":
    main()
