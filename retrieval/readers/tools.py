"""The outside programs that readers use, downloaded when a file first needs them."""

import logging
import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from pathlib import Path

from retrieval import programs

logger = logging.getLogger(__name__)

SPECS = {"pandoc": ["pandoc>=3.6,<4"], "tesseract": ["tesseract>=5,<6"]}


def install(name: str) -> Path:
    return programs.install(name, SPECS[name]) / "bin" / name


def fetch(name: str, heartbeat: Callable[[], None]) -> Path | None:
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
    try:
        return installed.result()
    except programs.ProgramUnavailable as error:
        logger.error("%s", error)
        return None
