"""Runs Heirloom's weights in the peers, for a test to compare with.

Usage: oracle.py DIR, which holds workload.json and model.npz. Writes DIR/oracle.json.
"""

import json
import sys
from pathlib import Path

import numpy as np
import pegasus
import torch
from model import Transformer
from peer import batch_of, pad


def main(folder: Path) -> None:
    work = json.loads((folder / "workload.json").read_text())
    archive = np.load(folder / "model.npz")
    model = Transformer(work["config"], work["recipe"]["dropout"]).eval()
    weights = model.by_heirloom_name()
    for name, tensor in weights.items():
        tensor.copy_(torch.from_numpy(archive[f"weights/{name}"]))

    batch = batch_of(work["pairs"], "cpu")
    model(*batch, work["recipe"]["smoothing"]).backward()
    gradients = model.by_heirloom_name(gradients=True)

    decoder = pegasus.build(work["config"])
    pegasus.load(decoder, weights)
    greedy = [pegasus.generate(decoder, pad([s]), 1)[0] for s in work["sources"]]
    result = {
        "logits": model.logits(*batch).tolist(),
        "gradients": {name: g.flatten().tolist() for name, g in gradients.items()},
        "greedy": [ids.tolist() for ids in greedy],
    }
    (folder / "oracle.json").write_text(json.dumps(result))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
