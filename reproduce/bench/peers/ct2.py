"""CTranslate2 as a peer. Only converting imports PyTorch, so its memory is not counted.

Usage:
    ct2.py convert DIR TYPE...            DIR/model.npz, or else random weights
    ct2.py decode DIR TYPE BEAM           a contestant on the workload
    ct2.py translate DIR TYPE BEAM BATCH  prints each source's translation as ids
"""

import sys
import time
from collections.abc import Sequence
from pathlib import Path
from typing import Any

import ctranslate2
from turns import Sentence, batches_by_length, read, serve

EXTRA = 50  # tokens that a translation may have beyond its source's, as in Heirloom


def convert(folder: str, *types: str) -> None:
    """A token's name is its id, so tokenising costs CTranslate2 nothing."""
    import pegasus
    from ctranslate2.converters.transformers import PegasusLoader

    config, trained = read(folder)["config"], Path(folder, "model.npz")
    model = pegasus.build(config)
    if trained.exists():
        pegasus.load(model, pegasus.read_weights(trained))
    model.config.normalize_before, model.config.normalize_embedding = True, False
    names = [str(i) for i in range(config["vocab"])]
    for compute_type in types:
        spec = PegasusLoader().get_model_spec(model)
        spec.register_source_vocabulary(names)
        spec.register_target_vocabulary(names)
        spec.config.unk_token = spec.config.bos_token = names[0]
        spec.config.decoder_start_token, spec.config.eos_token = names[:2]
        spec.config.layer_norm_epsilon = 1e-6
        spec.validate()
        spec.optimize(quantization=compute_type)
        Path(folder, compute_type).mkdir()
        spec.save(str(Path(folder, compute_type)))


def search(
    translator: Any, sources: Sequence[Sentence], beam: int, size: int, forced: bool
) -> list[list[str]]:
    """If forced, every translation is as long as its batch's longest source."""
    found: list[list[str]] = [[] for _ in sources]
    for batch in batches_by_length(sources, size):
        longest = len(sources[batch[0]])
        results = translator.translate_batch(
            [list(map(str, sources[i])) for i in batch],
            beam_size=beam,
            min_decoding_length=longest if forced else 1,
            max_decoding_length=longest if forced else longest + EXTRA,
        )
        for i, result in zip(batch, results):
            found[i] = result.hypotheses[0]
    return found


def run(task: str, folder: str, compute_type: str, beam: str, size: str = "") -> None:
    work = read(folder)
    sources, device = work["sources"], "cuda" if work["gpu"] else "cpu"
    translator = ctranslate2.Translator(
        str(Path(folder, compute_type)),
        device,
        compute_type=compute_type,
        intra_threads=1,
    )
    if task == "translate":
        for names in search(translator, sources, int(beam), int(size), forced=False):
            print(f"[{','.join(names)}]")
        return

    def timer(size: int) -> dict[str, Any]:
        start = time.perf_counter()
        found = search(translator, sources, int(beam), size, forced=True)
        return {"rate": sum(map(len, found)) / (time.perf_counter() - start)}

    search(translator, sources[:4], int(beam), 4, forced=True)
    serve(timer, f"CTranslate2 {ctranslate2.__version__} on {device}")


if __name__ == "__main__":
    if sys.argv[1] == "convert":
        convert(*sys.argv[2:])
    else:
        run(*sys.argv[1:])
        if sys.platform == "linux":  # for the race to read its peak memory
            print(Path("/proc/self/status").read_text(), file=sys.stderr)
