"""PyTorch and Transformers as contestants on Heirloom's workload.

Usage: peer.py eager|compiled|packed|matmul DIR, or peer.py decode DIR BEAM

The trainers neither validate nor save, which Heirloom does.
"""

import math
import sys
import time
from collections.abc import Callable
from importlib.metadata import version
from typing import Any

import torch
from batches import packed_batches, pad, sorted_batches
from model import Transformer
from torch import Tensor
from turns import Timer, batches_by_length, read, serve

MOST_STEPS = 100  # with nothing between its steps, a longer run would be no faster


def fastest_type(device: str) -> torch.dtype:
    if device == "cpu":
        return torch.float32
    ampere = torch.cuda.get_device_capability() >= (8, 0)
    return torch.bfloat16 if ampere else torch.float16


def timed(run: Callable[[], object], device: str) -> float:
    def now() -> float:
        if device == "cuda":
            torch.cuda.synchronize()
        return time.perf_counter()

    start = now()
    run()
    return now() - start


def as_cuda_graph(step: Callable[..., Tensor], *first: Tensor) -> Callable[..., Tensor]:
    """Records a whole step, so that one launch replays it on another batch of that shape."""
    inputs = [t.clone() for t in first]
    stream, graph = torch.cuda.Stream(), torch.cuda.CUDAGraph()
    stream.wait_stream(torch.cuda.current_stream())
    with torch.cuda.stream(stream):
        for _ in range(3):  # compiling, tuning and Adam's state cannot be recorded
            step(*inputs)
    torch.cuda.synchronize()
    with torch.cuda.graph(graph, stream=stream):
        loss = step(*inputs)

    def replay(*batch: Tensor) -> Tensor:
        for to, values in zip(inputs, batch):
            to.copy_(values)
        graph.replay()
        return loss

    return replay


def train(work: dict[str, Any], pairs: Any, device: str, form: str) -> Timer:
    recipe, gpu, count = (
        work["recipe"],
        device == "cuda",
        min(work["steps"], MOST_STEPS),
    )
    model = Transformer(work["config"], recipe["dropout"]).to(device)
    adam = torch.optim.Adam(
        model.parameters(),
        1e-4,
        (0.9, recipe["optimizer"]["beta2"]),
        eps=1e-9,
        fused=True,
        capturable=gpu and form == "packed",
    )
    loss_of: Callable[..., Tensor] = model
    made: list[Any]
    if form == "packed":
        made = packed_batches(pairs, work, count)
        tokens = sum(int(target[0].count_nonzero()) for _, target in made)
        loss_of = torch.compile(model.packed_loss, dynamic=False)
    else:
        made = sorted_batches(pairs, work["step_tokens"], count)
        tokens = sum(len(real) for _, _, real in made)
        if form == "compiled":
            loss_of = torch.compile(model, dynamic=True)
    batches = [[t.to(device) for t in batch] for batch in made]
    dtype = fastest_type(device) if gpu else None

    def plain_step(*batch: Tensor) -> Tensor:
        adam.zero_grad()
        # A CUDA graph cannot use the cache of cast weights, and each is cast only once.
        with torch.autocast(device, dtype, enabled=gpu, cache_enabled=False):
            loss = loss_of(*batch, recipe["smoothing"])
        loss.backward()
        adam.step()
        return loss.detach()

    began = time.perf_counter()
    step: Callable[..., Tensor] = plain_step
    if gpu and form == "packed":
        step = as_cuda_graph(plain_step, *batches[0])

    def steps(n: int) -> None:
        loss = float([step(*batch) for batch in batches[:n]][-1])
        if not math.isfinite(loss):
            raise ArithmeticError(f"the loss is {loss}")

    # Where shapes vary, any batch might need other kernels.
    steps(count if form == "compiled" or gpu else work["warmup"])
    compiling = 0 if form == "eager" else time.perf_counter() - began

    def timer(_: int) -> dict[str, Any]:
        seconds = timed(lambda: steps(count), device)
        note = f"{1000 * seconds / count:.1f} ms a step of {tokens / count:.0f} tokens"
        return {"rate": tokens / seconds, "compile_s": compiling, "note": note}

    return timer


def decode(work: dict[str, Any], device: str, beam: int) -> Timer:
    import pegasus  # here, so that training's memory does not count Transformers

    sources = work["sources"]
    model = pegasus.build(work["config"]).to(device, fastest_type(device))
    pegasus.generate(model, pad(sources[:2])[:, :8].to(device), beam)

    def timer(size: int) -> dict[str, Any]:
        batches = [
            pad([sources[i] for i in batch]).to(device)
            for batch in batches_by_length(sources, size)
        ]
        outputs: list[Tensor] = []
        try:
            if device == "cuda":  # so that asking the driver for memory is not timed
                pegasus.generate(model, batches[0], beam)
            seconds = timed(
                lambda: outputs.extend(
                    pegasus.generate(model, b, beam) for b in batches
                ),
                device,
            )
            result: dict[str, Any] = {"rate": sum(map(torch.numel, outputs)) / seconds}
        except torch.OutOfMemoryError:
            result = {"rate": 0, "note": f"batches of {size} do not fit in memory"}
        torch.cuda.empty_cache()  # for whoever is next
        return result

    return timer


def matmul(device: str) -> Timer:
    n = 8192 if device == "cuda" else 1024
    x = torch.randn(n, n, dtype=fastest_type(device), device=device)
    return lambda _: {
        "rate": 2 * n**3 / min(timed(lambda: x @ x, device) for _ in range(50))
    }


def main(task: str, folder: str, beam: str = "") -> None:
    work = read(folder)
    device = "cuda" if work["gpu"] else "cpu"
    torch.set_float32_matmul_precision("high" if work["gpu"] else "highest")
    torch.manual_seed(1)
    backend = f"PyTorch {torch.__version__} on {device}"
    if task == "matmul":
        timer = matmul(device)
    elif task == "decode":
        timer = decode(work, device, int(beam))
        backend = f"Transformers {version('transformers')} on {device}"
    else:
        timer = train(work, read(folder, "pairs"), device, task)
    serve(timer, backend)


if __name__ == "__main__":
    main(*sys.argv[1:])
