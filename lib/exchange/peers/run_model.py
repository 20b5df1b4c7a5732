"""Runs a model's folder in Transformers and CTranslate2. The job and the answer are JSON."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path
from typing import Any

import ctranslate2
import torch
from transformers import AutoModelForSeq2SeqLM, AutoTokenizer


def logits(model: Any, tokenizer: Any, job: dict[str, Any]) -> list[list[float]]:
    """Returns each pair's [T, V], flat, with the subwords in Heirloom's order."""
    order, found = tokenizer.convert_tokens_to_ids(job["Subwords"]), []
    for pair in job["Pairs"]:
        batch = tokenizer(
            pair["Source"], text_target=pair["Target"], return_tensors="pt"
        )
        found.append(model(**batch).logits[0][:, order].flatten().tolist())
    return found


def greedy(model: Any, tokenizer: Any, lines: list[str], extra: int) -> list[str]:
    """Like Heirloom, writes at least one token, and at most extra more than the source has."""
    found = []
    for start in range(0, len(lines), 64):
        batch = tokenizer(lines[start : start + 64], padding=True, return_tensors="pt")
        limits = (batch["attention_mask"].sum(1) + extra).tolist()
        outputs = model.generate(
            **batch,
            num_beams=1,
            min_new_tokens=1,
            max_new_tokens=max(limits) + 1,  # the last is forced to be EOS
            suppress_tokens=[tokenizer.pad_token_id],
        )
        for ids, limit in zip(outputs, limits, strict=True):
            found.append(tokenizer.decode(ids[1 : 1 + limit], skip_special_tokens=True))
    return found


def converted(folder: str, tokenizer: Any, lines: list[str], extra: int) -> list[str]:
    with tempfile.TemporaryDirectory() as temp:
        converter = Path(sys.executable).with_name("ct2-transformers-converter")
        subprocess.run(
            [converter, "--model", folder, "--output_dir", f"{temp}/ct2"], check=True
        )
        translator = ctranslate2.Translator(f"{temp}/ct2", intra_threads=1)
    found = []
    for line in lines:
        source = tokenizer.convert_ids_to_tokens(tokenizer.encode(line))
        (result,) = translator.translate_batch(
            [source], beam_size=1, max_decoding_length=len(source) + extra
        )
        ids = tokenizer.convert_tokens_to_ids(result.hypotheses[0])
        found.append(tokenizer.decode(ids, skip_special_tokens=True))
    return found


@torch.inference_mode()
def main() -> None:
    job = json.load(sys.stdin)
    torch.set_num_threads(1)
    options = {} if job["Exported"] else {"split_special_tokens": True}
    tokenizer = AutoTokenizer.from_pretrained(job["Folder"], **options)
    model, info = AutoModelForSeq2SeqLM.from_pretrained(
        job["Folder"], dtype=torch.float32, output_loading_info=True
    )
    if job["Exported"] and any(info.values()):
        sys.exit(f"the weights do not match the architecture: {info}")
    sources = tokenizer(job["Text"])["input_ids"]
    targets = tokenizer(text_target=job["Text"])["input_ids"]
    answer = {
        "Sources": [tokenizer.convert_ids_to_tokens(ids) for ids in sources],
        "Targets": [tokenizer.convert_ids_to_tokens(ids) for ids in targets],
        "Decoded": tokenizer.batch_decode(targets, skip_special_tokens=True),
        "Logits": logits(model, tokenizer, job),
        "Greedy": greedy(model, tokenizer, job["Lines"], job["Extra"]),
    }
    if job["Exported"]:
        answer["Converted"] = converted(
            job["Folder"], tokenizer, job["Lines"], job["Extra"]
        )
    json.dump(answer, sys.stdout)


if __name__ == "__main__":
    main()
