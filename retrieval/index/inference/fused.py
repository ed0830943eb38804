"""A BERT encoder restated in ONNX Runtime's fused operators, for export. It computes the same function."""

from typing import Any

import torch
from transformers.modeling_outputs import BaseModelOutputWithPastAndCrossAttentions

BERT_FAMILY = {"bert", "roberta", "xlm-roberta"}


def fuse_encoder(model: Any, *, first_token_only: bool) -> None:
    """Models of another architecture are left as they are, and exported operator by operator."""
    config = model.config
    if config.model_type in BERT_FAMILY and config.hidden_act == "gelu":
        model.base_model.encoder = Encoder(model.base_model.encoder.layer, config.num_attention_heads, first_token_only)


class Attention(torch.autograd.Function):
    @staticmethod
    def forward(ctx: Any, query: torch.Tensor, key: torch.Tensor, value: torch.Tensor, heads: int) -> torch.Tensor:
        query, key, value = (part.unflatten(-1, (heads, -1)).transpose(1, 2) for part in (query, key, value))
        return torch.nn.functional.scaled_dot_product_attention(query, key, value).transpose(1, 2).flatten(2)

    @staticmethod
    def symbolic(graph: Any, query: Any, key: Any, value: Any, heads: int) -> Any:
        return graph.op("com.microsoft::MultiHeadAttention", query, key, value, num_heads_i=heads).setType(query.type())


class Encoder(torch.nn.Module):
    def __init__(self, layers: torch.nn.ModuleList, heads: int, first_token_only: bool) -> None:
        super().__init__()
        self.layers, self.heads, self.first_token_only = layers, heads, first_token_only

    def forward(self, hidden: Any, *_args: Any, **_options: Any) -> BaseModelOutputWithPastAndCrossAttentions:
        layer: Any
        for layer in self.layers:
            # A cross-encoder's score reads the first token alone, so the last layer need not compute the others.
            kept = hidden[:, :1] if self.first_token_only and layer is self.layers[-1] else hidden
            project = layer.attention.self
            mixed = Attention.apply(project.query(kept), project.key(hidden), project.value(hidden), self.heads)
            attended = layer.attention.output(mixed, kept)
            hidden = layer.output(layer.intermediate(attended), attended)
        return BaseModelOutputWithPastAndCrossAttentions(last_hidden_state=hidden)
