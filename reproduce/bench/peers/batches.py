"""Training batches for PyTorch, made beforehand, with no fewer real tokens than ours."""

import math
import random
from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor
from turns import Sentence

Pair = dict[str, list[int]]
Batch = tuple[Tensor, Tensor, Tensor]  # source, target, the target's real positions

SIDES = ("Source", "Target")
# The tile of the fused attention kernels, so that shorter rows would save nothing.
ROW = 64


def pad(sentences: Sequence[Sentence]) -> Tensor:
    length = max(map(len, sentences))
    return torch.tensor([[*s, *[0] * (length - len(s))] for s in sentences])


def padded(pairs: Sequence[Pair]) -> Batch:
    source, target = (pad([p[side] for p in pairs]) for side in SIDES)
    return source, target, target.flatten().nonzero().squeeze(1)


def sorted_batches(pairs: Sequence[Pair], step_tokens: int, steps: int) -> list[Batch]:
    """Cuts the whole corpus, sorted by length, into batches of one pair a row.

    Those returned are spread evenly over the lengths, so that a few are a fair sample.
    """

    def lengths(pair: Pair) -> tuple[int, int]:
        # Neighbouring target lengths share a band, which halves the source's padding.
        band = round(len(pair["Target"]) ** 0.5 * 3)
        return band, len(pair["Source"]) * (-1) ** band

    groups: list[list[Pair]] = [[]]
    tokens = 0
    for pair in sorted(pairs, key=lengths):
        if tokens >= step_tokens:
            groups.append([])
            tokens = 0
        groups[-1].append(pair)
        tokens += len(pair["Target"])
    chosen = [groups[int((i + 0.5) * len(groups) / steps)] for i in range(steps)]
    random.Random(1).shuffle(chosen)
    return [padded(group) for group in chosen]


def packed(rows: Sequence[Sequence[Pair]], side: str, length: int) -> Tensor:
    """[4, rows, length]: ids, the ids before them, positions and segments, as in Heirloom."""
    laid_out = []
    for row in rows:
        tokens = [
            (token, pair[side][at - 1] if at else 0, at, segment)
            for segment, pair in enumerate(row, 1)
            for at, token in enumerate(pair[side])
        ]
        laid_out.append(tokens + [(0, 0, 0, 0)] * (length - len(tokens)))
    return torch.tensor(laid_out).permute(2, 0, 1).contiguous()


def fill_rows(pairs: Sequence[Pair], lengths: Sequence[int]) -> list[list[Pair]]:
    """First fit, longest first. A pair that fits no row is left out, in the peer's favour."""
    rows: list[list[Pair]] = []
    free: list[tuple[int, int]] = []
    for pair in sorted(pairs, key=lambda p: -len(p["Source"]) - len(p["Target"])):
        s, t = len(pair["Source"]), len(pair["Target"])
        if s > lengths[0] or t > lengths[1]:
            continue
        i = next((i for i, f in enumerate(free) if s <= f[0] and t <= f[1]), len(rows))
        if i == len(rows):
            rows.append([])
            free.append((lengths[0], lengths[1]))
        rows[i].append(pair)
        free[i] = (free[i][0] - s, free[i][1] - t)
    return rows


def packed_batches(
    pairs: Sequence[Pair], work: dict[str, Any], steps: int
) -> list[tuple[Tensor, Tensor]]:
    """Batches of one shape, whose sides are in the corpus's proportion."""
    ratio, chance = work["source_ratio"], random.Random(1)
    lengths = [8 * round(ROW * min(1, r) / 8) for r in (ratio, 1 / ratio)]
    pairs = chance.sample(pairs, len(pairs))
    rows = [
        row
        for i in range(0, len(pairs), 1000)
        for row in fill_rows(pairs[i : i + 1000], lengths)
    ]
    tokens = sum(len(pair["Target"]) for row in rows for pair in row)
    size = math.ceil(work["step_tokens"] * len(rows) / tokens)
    return [
        (packed(some, "Source", lengths[0]), packed(some, "Target", lengths[1]))
        for some in (chance.choices(rows, k=size) for _ in range(steps))
    ]
