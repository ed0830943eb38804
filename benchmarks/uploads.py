"""How soon a long document is found by keyword, and what a second upload of it costs."""

import time
from typing import Any

from benchmarks.bench import Bench, show

LENGTH = 300_000  # Characters: about 50,000 words.
POLL_SECONDS = 0.05
PATIENCE_SECONDS = 900


def send(product: Any, course_id: str, doc_id: str, text: str) -> dict[str, str]:
    body = {"course_id": course_id, "doc_id": doc_id, "source": f"{doc_id}.md", "content": text}
    return product.call("POST", "/ingest/document", json=body)


def new_course(product: Any) -> str:
    """With one small document, so that no timing includes the loading of a model."""
    course_id = product.call("POST", "/courses", json={"title": "Uploads"})["id"]
    seconds_until_ready(product, send(product, course_id, "welcome", "Welcome to the course."), time.perf_counter())
    return course_id


def is_ready(product: Any, upload: dict[str, str]) -> bool:
    job = product.call("GET", f"/ingest/jobs/{upload['ingest_job_id']}")
    if job["status"] == "failed":
        raise RuntimeError(job["error"])
    return job["status"] == "ready"


def pause(started: float, seconds: float = POLL_SECONDS) -> None:
    if time.perf_counter() - started > PATIENCE_SECONDS:
        raise TimeoutError("An upload did not end.")
    time.sleep(seconds)


def seconds_until_ready(product: Any, upload: dict[str, str], started: float) -> float:
    while not is_ready(product, upload):
        pause(started)
    return time.perf_counter() - started


def timed_upload(product: Any, course_id: str, text: str, word: str) -> list[float]:
    """Seconds until a search for `word` shows it, and until the job is ready."""
    started = time.perf_counter()
    upload = send(product, course_id, "book", text)
    search = {"course_id": course_id, "query": word}
    while not any(word in hit["text"] for hit in product.call("POST", "/search", json=search)["results"]):
        is_ready(product, upload)  # Raises if it has failed.
        pause(started, 4 * POLL_SECONDS)
    return [time.perf_counter() - started, seconds_until_ready(product, upload, started)]


def measure(bench: Bench) -> None:
    texts = [path.read_text() for path in bench.timed_files() if path.suffix in (".md", ".txt")]
    paragraphs = "\n\n".join(texts)[:LENGTH].split("\n\n")
    middle = len(paragraphs) // 2

    def book(word: str) -> str:
        return "\n\n".join([*paragraphs[:middle], f"The password of this chapter is {word}.", *paragraphs[middle:]])

    product = bench.organization()
    course_id = new_course(product)
    first = timed_upload(product, course_id, book("quillfeather"), "quillfeather")
    second = timed_upload(product, course_id, book("marrowlight"), "marrowlight")
    show(
        "Uploads",
        ["upload", "found by keyword, s", "fully indexed, s", "share of the first"],
        [["first", *first, 1.0], ["again, with one sentence changed", *second, second[1] / first[1]]],
        f"One document of {len(book('').split()):,} words.",
        digits=2,
    )
