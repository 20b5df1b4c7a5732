"""Heirloom's Transformer in PyTorch: the training peer, and an oracle for logits and gradients."""

import math
from collections.abc import Mapping
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional as F


def position_signal(length: int, width: int) -> Tensor:
    """A block of sines, then a block of cosines: [length, width]."""
    half = width // 2
    frequencies = 10000 ** (-torch.arange(half, dtype=torch.float64) / (half - 1))
    angles = torch.arange(length)[:, None] * frequencies
    return torch.cat([angles.sin(), angles.cos()], 1).float()


class Attention(nn.Module):
    """Pre-norm attention with fused projections and PyTorch's fused kernel."""

    def __init__(self, width: int, heads: int, dropout: float, cross: bool) -> None:
        super().__init__()
        self.heads, self.dropout = heads, dropout
        self.norm = nn.LayerNorm(width, eps=1e-6)
        self.query = nn.Linear(width, width, bias=False) if cross else None
        self.fused = nn.Linear(width, (2 if cross else 3) * width, bias=False)
        self.output = nn.Linear(width, width, bias=False)

    def forward(self, x: Tensor, memory: Tensor | None, mask: Tensor | None) -> Tensor:
        """With no mask, attention is causal."""
        x = self.norm(x)
        if self.query is None:
            parts = self.fused(x).chunk(3, -1)
        else:
            parts = (self.query(x), *self.fused(memory).chunk(2, -1))
        q, k, v = (p.unflatten(-1, (self.heads, -1)).transpose(1, 2) for p in parts)
        dropout = self.dropout if self.training else 0.0
        y = F.scaled_dot_product_attention(q, k, v, mask, dropout, mask is None)
        return self.output(y.transpose(1, 2).flatten(2))


class Layer(nn.Module):
    def __init__(
        self, config: Mapping[str, int], dropout: Mapping[str, float], cross: bool
    ) -> None:
        super().__init__()
        width, heads, inner = config["width"], config["heads"], config["feed_forward"]
        rate = dropout["attention"]
        self.own = Attention(width, heads, rate, cross=False)
        self.cross = Attention(width, heads, rate, cross=True) if cross else None
        self.norm = nn.LayerNorm(width, eps=1e-6)
        self.up, self.down = nn.Linear(width, inner), nn.Linear(inner, width)
        self.drop = nn.Dropout(dropout["residual"])
        self.drop_relu = nn.Dropout(dropout["relu"])

    def forward(self, x: Tensor, memory: Tensor | None, mask: Tensor) -> Tensor:
        if self.cross is None:
            x = x + self.drop(self.own(x, None, mask))
        else:
            x = x + self.drop(self.own(x, None, None))
            x = x + self.drop(self.cross(x, memory, mask))
        hidden = self.drop_relu(F.relu(self.up(self.norm(x))))
        return x + self.drop(self.down(hidden))


class Transformer(nn.Module):
    signal: Tensor

    def __init__(self, config: Mapping[str, int], dropout: Mapping[str, float]) -> None:
        super().__init__()
        width, layers = config["width"], range(config["layers"])
        self.embedding = nn.Parameter(torch.randn(config["vocab"], width) / width**0.5)
        self.target_space = nn.Parameter(torch.zeros(width))
        self.encoder = nn.ModuleList(Layer(config, dropout, False) for _ in layers)
        self.decoder = nn.ModuleList(Layer(config, dropout, True) for _ in layers)
        self.encoder_norm = nn.LayerNorm(width, eps=1e-6)
        self.decoder_norm = nn.LayerNorm(width, eps=1e-6)
        self.drop = nn.Dropout(dropout["residual"])
        self.register_buffer("signal", position_signal(256, width))

    def embed(self, ids: Tensor) -> Tensor:
        scale = (ids != 0).unsqueeze(-1) * math.sqrt(self.embedding.shape[1])
        return F.embedding(ids, self.embedding) * scale + self.signal[: ids.shape[1]]

    def logits(self, source: Tensor, target: Tensor, real: Tensor) -> Tensor:
        """Only at the flat indices in real, so that padding skips the largest product."""
        mask = (source != 0)[:, None, None, :]
        memory = self.drop(self.embed(source) + self.target_space)
        for layer in self.encoder:
            memory = layer(memory, None, mask)
        memory = self.encoder_norm(memory)
        x = self.drop(self.embed(F.pad(target[:, :-1], (1, 0))))
        for layer in self.decoder:
            x = layer(x, memory, mask)
        x = self.decoder_norm(x.flatten(0, 1).index_select(0, real))
        return F.linear(x, self.embedding)

    def forward(
        self, source: Tensor, target: Tensor, real: Tensor, smoothing: float
    ) -> Tensor:
        """The mean cross-entropy of a token. PyTorch also smooths onto the right one."""
        vocab = self.embedding.shape[0]
        return F.cross_entropy(
            self.logits(source, target, real),
            target.flatten().index_select(0, real),
            label_smoothing=smoothing * vocab / (vocab - 1),
        )

    def by_heirloom_name(self, gradients: bool = False) -> dict[str, Tensor]:
        """Views of the weights, or of their gradients, as Heirloom lays them out."""

        def get(p: Any) -> Tensor:
            return p.grad if gradients else p.data

        out = {"embedding": get(self.embedding), "target_space": get(self.target_space)}

        def add_norm(name: str, norm: nn.LayerNorm) -> None:
            out[f"{name}/norm/gain"] = get(norm.weight)
            out[f"{name}/norm/bias"] = get(norm.bias)

        def add_attention(name: str, a: Attention) -> None:
            add_norm(name, a.norm)
            parts = list(get(a.fused.weight).split(a.output.in_features))
            if a.query is not None:
                parts.insert(0, get(a.query.weight))
            parts.append(get(a.output.weight))
            for role, part in zip(("query", "key", "value", "output"), parts):
                out[f"{name}/{role}"] = part.T

        for stack in ("encoder", "decoder"):
            add_norm(stack, getattr(self, f"{stack}_norm"))
            for i, layer in enumerate(getattr(self, stack)):
                add_attention(f"{stack}/{i}/self", layer.own)
                if layer.cross is not None:
                    add_attention(f"{stack}/{i}/cross", layer.cross)
                add_norm(f"{stack}/{i}/ffn", layer.norm)
                for role, linear in (("in", layer.up), ("out", layer.down)):
                    out[f"{stack}/{i}/ffn/{role}"] = get(linear.weight).T
                    out[f"{stack}/{i}/ffn/{role}_bias"] = get(linear.bias)
        return out
