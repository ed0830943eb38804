"""Models as sentence-transformers runs them, for a GPU."""

import threading
from collections.abc import Sequence

import numpy as np
import torch
from sentence_transformers import CrossEncoder, SentenceTransformer

from retrieval.index.inference.revisions import REVISIONS


class TorchEmbedder:
    def __init__(self, name: str, device: str) -> None:
        self.model = SentenceTransformer(name, revision=REVISIONS.get(name), device=device)
        self.lock = threading.Lock()  # Its tokenizer is reconfigured on every call.

    def embed(self, texts: Sequence[str], *, as_query: bool = False) -> np.ndarray:
        encode = self.model.encode_query if as_query else self.model.encode_document
        with self.lock:
            return encode(list(texts), normalize_embeddings=True, show_progress_bar=False)


class TorchReranker:
    def __init__(self, name: str, device: str) -> None:
        self.model = CrossEncoder(name, revision=REVISIONS.get(name), device=device, activation_fn=torch.nn.Identity())
        self.lock = threading.Lock()

    def score(self, query: str, texts: Sequence[str]) -> np.ndarray:
        with self.lock:
            return self.model.predict([(query, text) for text in texts], show_progress_bar=False)
