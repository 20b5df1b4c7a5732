"""Times a peer on Heirloom's workload, and prints the rate as JSON.

Usage: peer.py train|train-compiled|decode|matmul DIR cpu|cuda THREADS
"""

import json
import random
import sys
import time
from collections.abc import Callable, Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any

import torch
from model import Transformer
from torch import Tensor

Batch = tuple[Tensor, Tensor, Tensor]  # source, target, the target's real positions


def pad(sentences: Sequence[Sequence[int]]) -> Tensor:
    length = max(map(len, sentences))
    return torch.tensor([[*s, *[0] * (length - len(s))] for s in sentences])


def batch_of(pairs: Sequence[dict[str, list[int]]], device: str) -> Batch:
    source, target = (pad([p[side] for p in pairs]) for side in ("Source", "Target"))
    real = target.flatten().nonzero().squeeze(1)
    return source.to(device), target.to(device), real.to(device)


def sorted_batches(work: dict[str, Any], device: str) -> list[Batch]:
    """Cuts the whole corpus, sorted by length, into batches as large as Heirloom's.

    Those returned are spread evenly over the lengths, so that a few are a fair sample.
    """

    def lengths(pair: dict[str, list[int]]) -> tuple[int, int]:
        # Neighbouring target lengths share a band, which halves the source's padding.
        band = round(len(pair["Target"]) ** 0.5 * 3)
        return band, len(pair["Source"]) * (-1) ** band

    groups: list[list[dict[str, list[int]]]] = [[]]
    tokens = 0
    for pair in sorted(work["pairs"], key=lengths):
        if tokens >= work["step_tokens"]:
            groups.append([])
            tokens = 0
        groups[-1].append(pair)
        tokens += len(pair["Target"])
    steps = work["steps"]
    chosen = [groups[int((i + 0.5) * len(groups) / steps)] for i in range(steps)]
    random.Random(1).shuffle(chosen)
    return [batch_of(group, device) for group in chosen]


def timed(run: Callable[[], object], device: str) -> float:
    def now() -> float:
        if device == "cuda":
            torch.cuda.synchronize()
        return time.perf_counter()

    start = now()
    run()
    return now() - start


def train(work: dict[str, Any], device: str, compiled: bool) -> float:
    recipe = work["recipe"]
    model = Transformer(work["config"], recipe["dropout"]).to(device)
    betas = (0.9, recipe["optimizer"]["beta2"])
    adam = torch.optim.Adam(model.parameters(), 1e-4, betas, eps=1e-9, fused=True)
    loss_of = torch.compile(model, dynamic=True) if compiled else model
    batches = sorted_batches(work, device)

    def steps(batches: Sequence[Batch]) -> None:
        for batch in batches:
            with torch.autocast(device, torch.bfloat16, enabled=device == "cuda"):
                loss = loss_of(*batch, recipe["smoothing"])
            loss.backward()
            adam.step()
            adam.zero_grad()

    # Any batch might make it compile again.
    steps(batches if compiled or device == "cuda" else batches[: work["warmup"]])
    return sum(len(real) for _, _, real in batches) / timed(
        lambda: steps(batches), device
    )


def decode(work: dict[str, Any], device: str) -> float:
    import pegasus  # here, so that training's memory does not count Transformers

    model, beam = pegasus.build(work["config"]).to(device), work["search"]["beam"]
    sources = sorted(work["sources"], key=len)
    batches = [pad(sources[i : i + 32]).to(device) for i in range(0, len(sources), 32)]
    pegasus.generate(model, batches[0][:, :8], beam)
    outputs: list[Tensor] = []
    seconds = timed(
        lambda: outputs.extend(pegasus.generate(model, b, beam) for b in batches),
        device,
    )
    return sum(ids.numel() for ids in outputs) / seconds


def matmul(device: str) -> float:
    n, dtype = (8192, torch.bfloat16) if device == "cuda" else (1024, torch.float32)
    x = torch.randn(n, n, dtype=dtype, device=device)
    return 2 * n**3 / min(timed(lambda: x @ x, device) for _ in range(50))


def main(task: str, folder: str, device: str, threads: str) -> None:
    torch.set_num_threads(int(threads))
    torch.set_float32_matmul_precision("high" if device == "cuda" else "highest")
    torch.manual_seed(1)
    work = json.loads(Path(folder, "workload.json").read_text())
    if task == "matmul":
        rate = matmul(device)
    elif task == "decode":
        rate = decode(work, device)
    else:
        rate = train(work, device, compiled=task == "train-compiled")
    names = f"PyTorch {torch.__version__}, Transformers {version('transformers')}"
    print(json.dumps({"rate": rate, "backend": f"{names}, {device}"}))


if __name__ == "__main__":
    main(*sys.argv[1:])
