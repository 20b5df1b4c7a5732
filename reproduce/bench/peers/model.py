"""Heirloom's Transformer in PyTorch: the training peer, and an oracle for logits and gradients."""

import math
from collections.abc import Mapping, Sequence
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

    def forward(
        self, x: Tensor, own: Tensor | None, memory: Tensor | None, cross: Tensor | None
    ) -> Tensor:
        """own and cross are the masks of the two attentions."""
        x = x + self.drop(self.own(x, None, own))
        if self.cross is not None:
            x = x + self.drop(self.cross(x, memory, cross))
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

    def embed(self, ids: Tensor, positions: Tensor | None = None) -> Tensor:
        scale = (ids != 0).unsqueeze(-1) * math.sqrt(self.embedding.shape[1])
        signal = self.signal[slice(ids.shape[1]) if positions is None else positions]
        return F.embedding(ids, self.embedding) * scale + signal

    def stacks(
        self, source: Tensor, target: Tensor, masks: Sequence[Tensor | None]
    ) -> Tensor:
        """Runs embedded sides, with the encoder's, the decoder's and the cross mask."""
        memory, x = self.drop(source + self.target_space), self.drop(target)
        for layer in self.encoder:
            memory = layer(memory, masks[0], None, None)
        memory = self.encoder_norm(memory)
        for layer in self.decoder:
            x = layer(x, masks[1], memory, masks[2])
        return x.flatten(0, 1)

    def logits(self, source: Tensor, target: Tensor, real: Tensor) -> Tensor:
        """Only at the flat indices in real, so that padding skips the largest product."""
        mask, previous = (source != 0)[:, None, None, :], F.pad(target[:, :-1], (1, 0))
        x = self.stacks(self.embed(source), self.embed(previous), (mask, None, mask))
        return F.linear(self.decoder_norm(x.index_select(0, real)), self.embedding)

    def losses(self, logits: Tensor, labels: Tensor, smoothing: float) -> Tensor:
        """Each token's cross-entropy. PyTorch also smooths onto the right token."""
        vocab = self.embedding.shape[0]
        smoothing = smoothing * vocab / (vocab - 1)
        return F.cross_entropy(
            logits, labels, reduction="none", label_smoothing=smoothing
        )

    def forward(
        self, source: Tensor, target: Tensor, real: Tensor, smoothing: float
    ) -> Tensor:
        """The mean loss of a token, in a batch of one pair a row."""
        labels = target.flatten().index_select(0, real)
        return self.losses(self.logits(source, target, real), labels, smoothing).mean()

    def packed_loss(self, source: Tensor, target: Tensor, smoothing: float) -> Tensor:
        """The same for packed rows, with no shape that depends on their contents."""

        def sees(queries: Tensor, keys: Tensor) -> Tensor:
            # Padding sees everything, since a softmax over nothing is not a number.
            segment = queries[3][:, None, :, None]
            return (segment == keys[3][:, None, None, :]) | (segment == 0)

        x = self.stacks(
            self.embed(source[0], source[2]),
            self.embed(target[1], target[2]),
            (sees(source, source), sees(target, target).tril(), sees(target, source)),
        )
        logits = F.linear(self.decoder_norm(x), self.embedding)
        labels = target[0].flatten()
        real = labels != 0
        return (self.losses(logits, labels, smoothing) * real).sum() / real.sum()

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
