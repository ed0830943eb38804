"""A real `serve` with many organizations that each hold one course, and the fake model in a process of its own."""

import json
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from tests.environment import SCRATCH, free_port
from tests.fakes.anthropic import KEY
from tests.live import CHECKOUT, Instance, add_document, wait_for

FIRST_TEXT_SECONDS, ANSWER_SECONDS = 0.5, 5


@dataclass(frozen=True)
class School:
    slug: str
    key: str  # The owner's.
    session: str  # A learner's.
    course_id: str


class Model:
    def __init__(self) -> None:
        self.port = free_port()
        self.settings = {"TUTOR_ANTHROPIC_API_KEY": KEY, "TUTOR_ANTHROPIC_BASE_URL": f"http://127.0.0.1:{self.port}"}
        self.start(ANSWER_SECONDS)

    def start(self, answer_seconds: float) -> None:
        pace = [f"--first={FIRST_TEXT_SECONDS}", f"--total={answer_seconds}", f"--port={self.port}"]
        command = [sys.executable, "-m", "tests.fakes.anthropic", *pace]
        self.process = subprocess.Popen(command, cwd=CHECKOUT, stdout=subprocess.PIPE)
        self.process.stdout.readline()  # It listens by then.

    def stop(self) -> None:
        self.process.kill()
        self.process.wait()


@dataclass
class Campus:
    instance: Instance
    model: Model
    files: Sequence[Path]

    def schools(self, count: int) -> list[School]:
        """The first `count`, made if they are not there yet."""
        record = self.instance.data_dir.with_name("course")
        if not record.exists():
            with self.instance.api(self.instance.create_org("school-0")["api_key"]) as api:
                course_id = api.post("/courses", json={"title": "Exam week"}).json()["id"]
                for path in self.files:
                    add_document(api, course_id, path.name, path.read_bytes())
            record.write_text(course_id)
        keys = json.loads(self.script("benchmarks.cloning", count))
        return [School(slug, *secrets, record.read_text()) for slug, secrets in keys.items()]

    def script(self, module: str, *arguments: object) -> str:
        command = [sys.executable, "-m", module, *map(str, arguments)]
        return subprocess.check_output(command, env=self.instance.environment, text=True)

    def get(self, school: School, path: str) -> Any:
        with self.instance.api(school.key) as api:
            return api.get(path).raise_for_status().json()

    def charged(self, schools: Sequence[School], seconds: float = 120) -> dict[str, int]:
        """Each organization's questions, once it holds no reservation."""

        def settled(school: School) -> Any:
            questions = self.get(school, "/usage")["questions"]
            return not questions["reserved"] and questions

        return {school.slug: wait_for(lambda school=school: settled(school), seconds)["used"] for school in schools}


@contextmanager
def campus_of(files: Sequence[Path], folder: Path | None = None, **settings: str) -> Iterator[Campus]:
    """A named folder keeps its organizations for the next run."""
    with ExitStack() as stack:
        folder = folder or Path(stack.enter_context(tempfile.TemporaryDirectory(dir=SCRATCH)))
        model = Model()
        stack.callback(model.stop)
        instance = stack.enter_context(Instance(folder, TUTOR_DEVICE="cpu", **model.settings, **settings))
        yield Campus(instance, model, files)


def questions_in(labelled_set: Path) -> list[str]:
    rows = map(json.loads, (labelled_set / "questions.jsonl").read_text().splitlines())
    return list(dict.fromkeys(row["question"] for row in rows if row["kind"] == "answerable"))
