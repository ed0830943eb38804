"""Exported models, served by ONNX Runtime without torch."""

import json
from collections.abc import Sequence
from pathlib import Path

import numpy as np
import onnxruntime

from retrieval.index.inference.threads import threads
from retrieval.index.inference.tokenizing import tokenizer_in


class OnnxModel:
    """Each text runs on one thread, side by side with the others: small matrices divide badly between threads."""

    def __init__(self, folder: Path) -> None:
        self.description = json.loads((folder / "description.json").read_text())
        self.tokenizer = tokenizer_in(folder, self.description["max_tokens"])
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = 1
        options.enable_mem_pattern = False  # It would keep a plan for every length of text.
        self.session = onnxruntime.InferenceSession(
            folder / "model.onnx",
            options,
            providers=["CPUExecutionProvider"],
            disabled_optimizers=["SkipLayerNormFusion"],  # The fused operator is slower than the two it replaces.
        )
        self.inputs = [graph_input.name for graph_input in self.session.get_inputs()]

    def run_one(self, texts: tuple[str, ...]) -> np.ndarray:
        tokens = self.tokenizer.encode(texts[0], texts[1] if len(texts) > 1 else None)
        feed = {"ids": tokens.ids, "types": tokens.type_ids}
        return self.session.run(None, {name: np.array([feed[name]], np.int64) for name in self.inputs})[0][0]

    def run(self, inputs: Sequence[tuple[str, ...]]) -> np.ndarray:
        each = map if len(inputs) == 1 else threads("inference").map
        return np.array(list(each(self.run_one, inputs)))


class OnnxEmbedder(OnnxModel):
    def embed(self, texts: Sequence[str], *, as_query: bool = False) -> np.ndarray:
        prompt = self.description["query_prompt" if as_query else "passage_prompt"]
        vectors = self.run([(prompt + text,) for text in texts])
        return vectors / np.linalg.norm(vectors, axis=-1, keepdims=True)


class OnnxReranker(OnnxModel):
    def score(self, query: str, texts: Sequence[str]) -> np.ndarray:
        return self.run([(query, text) for text in texts]).reshape(len(texts))
