"""Get a model ready: exported once into the cache, and loaded once in each process."""

import hashlib
import importlib.metadata
import shutil
import subprocess
import sys
import threading
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import Any, Protocol

import numpy as np
from django.conf import settings
from filelock import FileLock

from retrieval.index.inference.revisions import REVISIONS
from retrieval.programs import cache_dir

EXPORT_VERSION = 3

loaded: dict[tuple[str, str], Any] = {}


class ModelUnavailable(Exception):
    """The message gives the cause and the remedy."""


class Embedder(Protocol):
    def embed(self, texts: Sequence[str], *, as_query: bool = False) -> np.ndarray:
        """A row of length 1 for each text."""


class Reranker(Protocol):
    def score(self, query: str, texts: Sequence[str]) -> np.ndarray:
        """A logit for each text."""


def embedder(name: str) -> Embedder:
    return load("embedder", name)


def reranker(name: str) -> Reranker:
    return load("reranker", name)


def prepare(kind: str, name: str) -> None:
    """Download and export it now, so that no question has to wait for that."""
    if device() == "cpu" and (kind, name) not in loaded:
        exported(kind, name)


def load(kind: str, name: str) -> Any:
    if (kind, name) not in loaded:
        with lock_of(kind, name):
            if (kind, name) not in loaded:
                loaded[kind, name] = build(kind, name)
    return loaded[kind, name]


@cache
def lock_of(kind: str, name: str) -> threading.Lock:
    return threading.Lock()


def build(kind: str, name: str) -> Embedder | Reranker:
    if (chosen := device()) != "cpu":
        from retrieval.index.inference.torch_models import TorchEmbedder, TorchReranker

        try:
            return TorchEmbedder(name, chosen) if kind == "embedder" else TorchReranker(name, chosen)
        except Exception as failure:  # Several libraries, with no base class in common.
            raise unavailable(name, str(failure)) from failure
    from retrieval.index.inference.onnx_models import OnnxEmbedder, OnnxReranker

    return (OnnxEmbedder if kind == "embedder" else OnnxReranker)(exported(kind, name))


@cache
def device() -> str:
    """Torch is imported only where there are signs of a GPU that it could use."""
    if settings.SEARCH_DEVICE != "auto":
        return settings.SEARCH_DEVICE
    if not shutil.which("nvidia-smi") or importlib.metadata.version("torch").endswith("+cpu"):
        return "cpu"
    import torch

    return "cuda" if torch.cuda.device_count() else "cpu"


def exported(kind: str, name: str) -> Path:
    digest = hashlib.sha256(f"{EXPORT_VERSION} {kind} {name} {REVISIONS.get(name)}".encode()).hexdigest()[:10]
    folder = cache_dir() / "models" / f"{Path(name).name}-{digest}"
    if not folder.exists():
        folder.parent.mkdir(exist_ok=True)
        with FileLock(f"{folder}.lock"):
            if not folder.exists():
                export(kind, name, folder)
    return folder


def export(kind: str, name: str, folder: Path) -> None:
    print(f"Downloading and preparing {name} (first use only) ...", file=sys.stderr, flush=True)
    draft = Path(f"{folder}.new")
    shutil.rmtree(draft, ignore_errors=True)
    draft.mkdir()
    command = [sys.executable, "-P", "-m", "retrieval.index.inference.export", kind, name, str(draft)]
    child = subprocess.run(command, stdout=subprocess.PIPE, text=True, check=False)
    if child.returncode:
        shutil.rmtree(draft)
        raise unavailable(name, child.stdout)
    draft.rename(folder)


def unavailable(name: str, failure: str) -> ModelUnavailable:
    cause = " ".join(failure.split())[:200].rstrip(".") or "it was interrupted"
    return ModelUnavailable(
        f"Could not prepare the model {name}: {cause}. Check its name and the connection to Hugging Face "
        "(set HTTPS_PROXY if you need a proxy), and try again."
    )
