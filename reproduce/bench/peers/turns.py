"""What every peer shares: the workload, and taking turns. It does not import PyTorch."""

import json
import sys
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Any

Sentence = Sequence[int]
# A timed run at a batch size, which returns the fields of a Measurement.
Timer = Callable[[int], dict[str, Any]]


def read(folder: str | Path, name: str = "workload") -> Any:
    return json.loads(Path(folder, f"{name}.json").read_text())


def batches_by_length(sources: Sequence[Sentence], size: int) -> Iterator[list[int]]:
    """The indices of each batch, longest first. Long sentences get smaller batches."""
    order = sorted(range(len(sources)), key=lambda i: -len(sources[i]))
    while order:
        count = max(1, min(size, 48 * size // len(sources[order[0]])))
        yield order[:count]
        order = order[count:]


def serve(timer: Timer, backend: str) -> None:
    """Says that it has warmed up, and then does a run for each line of input."""
    print("{}", flush=True)
    for line in sys.stdin:
        print(json.dumps({**timer(int(line)), "backend": backend}), flush=True)
