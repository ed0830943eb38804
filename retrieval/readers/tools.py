"""The outside programs that readers use, downloaded when a file first needs them."""

import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from pathlib import Path

from retrieval import programs
from retrieval.extraction import UnreadableDocument

SPECS = {"pandoc": ["pandoc>=3.6,<4"], "tesseract": ["tesseract>=5,<6"]}


def install(name: str) -> Path:
    return programs.install(name, SPECS[name]) / "bin" / name


def fetch(name: str, heartbeat: Callable[[], None]) -> Path:
    """Install on another thread, so that a job stays alive and can be cancelled during the download."""
    installed: Future[Path] = Future()

    def download() -> None:
        try:
            installed.set_result(install(name))
        except Exception as error:
            installed.set_exception(error)

    threading.Thread(target=download, daemon=True).start()
    while not wait([installed], timeout=1).done:
        heartbeat()
    if error := installed.exception():
        raise UnreadableDocument(
            f"This file needs the program {name}, which the server could not download. "
            "Retry later, or ask the operator to check the server's connection."
        ) from error
    return installed.result()
