"""Runs Heirloom's weights in the peers, for a test to compare with.

Usage: oracle.py DIR, which holds a workload and model.npz. Writes DIR/oracle.json.
"""

import json
import sys
from pathlib import Path

import pegasus
from batches import fill_rows, packed, pad, padded
from model import Transformer
from turns import read


def main(folder: Path) -> None:
    work, pairs = read(folder), read(folder, "pairs")
    weights = pegasus.read_weights(folder / "model.npz")
    model = Transformer(work["config"], work["recipe"]["dropout"]).eval()
    for name, tensor in model.by_heirloom_name().items():
        tensor.copy_(weights[name])

    batch, smoothing = padded(pairs), work["recipe"]["smoothing"]
    loss = model(*batch, smoothing)
    loss.backward()
    rows = fill_rows(pairs, (24, 24))
    packed_loss = model.packed_loss(
        packed(rows, "Source", 24), packed(rows, "Target", 24), smoothing
    )
    gradients = model.by_heirloom_name(gradients=True)

    decoder = pegasus.build(work["config"])
    pegasus.load(decoder, weights)
    greedy = [pegasus.generate(decoder, pad([s]), 1)[0] for s in work["sources"]]
    result = {
        "losses": [loss.item(), packed_loss.item()],
        "logits": model.logits(*batch).tolist(),
        "gradients": {name: g.flatten().tolist() for name, g in gradients.items()},
        "greedy": [ids.tolist() for ids in greedy],
    }
    (folder / "oracle.json").write_text(json.dumps(result))


if __name__ == "__main__":
    main(Path(sys.argv[1]))
