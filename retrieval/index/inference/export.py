"""Turn a sentence-transformers model into an int8 ONNX file. Runs as a child process, as it needs torch.

    python -m retrieval.index.inference.export embedder|reranker NAME FOLDER

The graph reads one text at a time, so it has no padding or mask to pay for, and a text's result never
depends on which other texts were quantized beside it.
"""

import json
import logging
import shutil
import sys
import warnings
from pathlib import Path
from typing import Any

import onnx
import torch
from onnxruntime.quantization import QuantType, quantize_dynamic
from sentence_transformers import CrossEncoder, SentenceTransformer

from retrieval.index.inference import tokenizing
from retrieval.index.inference.fused import fuse_encoder
from retrieval.index.inference.revisions import REVISIONS

SAMPLE = "Glaze turns to glass in the second firing, at about 1,200 degrees."


class OneText(torch.nn.Module):
    def __init__(self, model: Any, output: str, uses_types: bool) -> None:
        super().__init__()
        self.model, self.output, self.uses_types = model, output, uses_types

    def forward(self, ids: torch.Tensor, types: torch.Tensor) -> torch.Tensor:
        features = {"input_ids": ids, "attention_mask": torch.ones_like(ids)}
        if self.uses_types:
            features["token_type_ids"] = types
        return self.model.forward(features)[self.output]


def export(kind: str, name: str, folder: Path) -> None:
    embeds = kind == "embedder"
    options: dict[str, Any] = {
        "revision": REVISIONS.get(name),
        "device": "cpu",
        "model_kwargs": {"attn_implementation": "eager", "dtype": "float32"},
    }
    model: Any = SentenceTransformer(name, **options) if embeds else CrossEncoder(name, **options)
    sample = model.preprocess([SAMPLE] if embeds else [(SAMPLE, SAMPLE)])
    ids = sample["input_ids"]
    graph = OneText(model, "sentence_embedding" if embeds else "scores", "token_type_ids" in sample).eval()
    fuse_encoder(model.transformers_model, first_token_only=not embeds)

    exact = folder / "float32.onnx"
    torch.onnx.export(
        graph,
        (ids, sample.get("token_type_ids", torch.zeros_like(ids))),
        str(exact),
        input_names=["ids", "types"],
        dynamic_axes={"ids": {1: "tokens"}, "types": {1: "tokens"}},
        opset_version=17,
        dynamo=False,
    )
    quantize_dynamic(
        exact,
        folder / "model.onnx",
        op_types_to_quantize=["MatMul", "Gather"],
        per_channel=True,
        weight_type=QuantType.QInt8,
        reduce_range=True,  # Eight-bit weights overflow the 16-bit sums of a CPU without VNNI.
        use_external_data_format=True,  # The weights are then mapped from their file, and processes share them.
        extra_options={"DefaultTensorType": onnx.TensorProto.FLOAT},
    )
    shutil.copymode(exact, folder / "model.onnx.data")  # ONNX makes it private, and users may share the cache.
    exact.unlink()
    tokenizing.save(model.tokenizer.backend_tokenizer, folder)
    prompts = model.prompts if embeds else {}
    description = {
        "max_tokens": min(model.max_seq_length, 512),
        "query_prompt": prompts.get("query") or "",
        "passage_prompt": prompts.get("document") or prompts.get("passage") or "",
    }
    (folder / "description.json").write_text(json.dumps(description))


if __name__ == "__main__":
    warnings.simplefilter("ignore")
    logging.disable(logging.WARNING)
    try:
        export(sys.argv[1], sys.argv[2], Path(sys.argv[3]))
    except Exception as failure:  # Four libraries, with no base class in common. The parent words the message.
        print(failure)
        sys.exit(1)
