"""What one organization's bulk upload does to another's questions and small upload."""

import statistics
import time
from typing import Any

from benchmarks.bench import Bench, show
from benchmarks.uploads import is_ready, new_course, seconds_until_ready, send

SMALL_COURSE_FILES = 8
SMALL_UPLOADS = 3


def timings(product: Any, course_id: str, questions: list[str], notes: list[tuple[str, str]]) -> list[float]:
    """In ms: the median and p95 of a question, and the median of a small upload until it is ready."""
    asked, uploaded = [], []
    for question in questions:
        started = time.perf_counter()
        product.call("POST", "/query", json={"course_id": course_id, "query": question})
        asked.append(time.perf_counter() - started)
    for name, text in notes:
        started = time.perf_counter()
        uploaded.append(seconds_until_ready(product, send(product, course_id, name, text), started))
    p95 = statistics.quantiles(asked, n=20, method="inclusive")[-1]
    return [1000 * seconds for seconds in (statistics.median(asked), p95, statistics.median(uploaded))]


def measure(bench: Bench) -> None:
    files = bench.timed_files()
    small, bulk = bench.organization(), bench.organization()
    course_id = new_course(small)
    own = {path.name for path in files[:SMALL_COURSE_FILES]}
    for path in files[:SMALL_COURSE_FILES]:
        seconds_until_ready(small, send(small, course_id, path.stem, path.read_text()), time.perf_counter())
    # Questions that this course can answer, since a refusal is less work.
    every = bench.judge.questions_of(bench.timed_set, "answerable", None)
    answerable = [one["question"] for one in every if one["evidence"][0]["doc"] in own]
    questions = [answerable[number % len(answerable)] for number in range(bench.options.timed)]

    def notes(when: str) -> list[tuple[str, str]]:
        text = "Notice {} for the {} week: the lab has moved to room {}."
        return [(f"{when}-{number}", text.format(number, when, 200 + number)) for number in range(SMALL_UPLOADS)]

    timings(small, course_id, questions[:2], notes("first"))
    quiet = timings(small, course_id, questions, notes("quiet"))
    jobs = [bulk.upload("bulk", path) for path in files]
    busy = timings(small, course_id, questions, notes("busy"))
    unfinished = sum(not is_ready(bulk, job) for job in jobs)
    bulk.request("DELETE", f"/courses/{bulk.course_ids['bulk']}").raise_for_status()

    names = ["median question, ms", "question p95, ms", "small upload until ready, ms"]
    note = (
        f"Questions are answered in quote mode. {unfinished} of the {len(jobs)} bulk files were unfinished at the end."
    )
    show(
        "Fairness",
        ["", "alone", "beside another organization's bulk upload", "ratio"],
        [[name, alone, beside, beside / alone] for name, alone, beside in zip(names, quiet, busy, strict=True)],
        note if unfinished else f"{note} **It ended too early, so these figures do not count.**",
        digits=2,
    )
