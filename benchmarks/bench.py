"""What the parts share: a real `serve` on a fresh data folder, the judge, and the way figures are printed."""

import argparse
import importlib
import sys
import tempfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from functools import cached_property
from itertools import count
from pathlib import Path
from typing import Any

from tabulate import tabulate

from tests.environment import SCRATCH  # It clears the product's settings, so no database or key of yours is used.
from tests.live import Instance


@contextmanager
def serving(**settings: str) -> Iterator[Instance]:
    with tempfile.TemporaryDirectory(dir=SCRATCH) as folder:
        Path(folder).chmod(0o711)  # Under root, Postgres runs as another user.
        with Instance(Path(folder), **settings) as instance:
            yield instance


class Bench(ExitStack):
    def __init__(self, options: argparse.Namespace) -> None:
        super().__init__()
        self.options = options
        sys.path.append(str(options.judge))
        self.judge = importlib.import_module("score")
        self.numbers = count(1)
        self.scores: dict[Path, dict[str, Any]] = {}
        self.timed_set: Path = options.sets / options.timed_set

    @cached_property
    def instance(self) -> Instance:
        return self.enter_context(serving(TUTOR_DEVICE="cpu"))

    def organization(self, instance: Instance | None = None) -> Any:
        """A new one, as the judge's client for it."""
        made = (instance or self.instance).create_org(f"school-{next(self.numbers)}")
        return importlib.import_module("product").Product(made["api_url"], made["api_key"])

    def scored(self, folder: Path) -> dict[str, Any]:
        """The judge's figures for the product on one set, measured once."""
        if folder not in self.scores:
            self.scores[folder] = self.judge.score(self.organization(), folder, self.options.limit)
        return self.scores[folder]

    def sets(self) -> list[Path]:
        every = sorted(path.parent for path in self.options.sets.glob("*/questions.jsonl"))
        return [path for path in every if path.name in (self.options.named or ())] or every

    def timed_files(self) -> list[Path]:
        return sorted(self.timed_set.glob("docs/*/*"))


def show(title: str, headers: Sequence[str], rows: Iterable[Sequence[object]], *notes: str, digits: int = 3) -> None:
    table = tabulate(rows, headers, tablefmt="github", floatfmt=f".{digits}f", missingval="-")
    print(f"\n## {title}", table, *notes, sep="\n\n", flush=True)
