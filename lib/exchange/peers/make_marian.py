"""Trains a small Marian model, and saves it as OPUS-MT's are. The job is JSON on stdin."""

import json
import random
import sys
from pathlib import Path
from typing import Any

import sentencepiece
import torch
from transformers import MarianConfig, MarianMTModel, MarianTokenizer

TAGS = [">>eng<<", ">>fin<<"]


def make_tokenizer(folder: Path, job: dict[str, Any]) -> Any:
    """Each side has its own pieces, and one vocabulary lists both, with padding last."""
    pieces: set[str] = set()
    for side, rule in zip(("Source", "Target"), job["Rules"], strict=True):
        path = folder / f"{side.lower()}.spm"
        with path.open("wb") as file:
            sentencepiece.SentencePieceTrainer.train(
                sentence_iterator=(pair[side] for pair in job["Pairs"] + job["More"]),
                model_writer=file,
                vocab_size=job["Pieces"],
                hard_vocab_limit=False,
                normalization_rule_name=rule,
                num_threads=1,
                minloglevel=2,
            )
        model = sentencepiece.SentencePieceProcessor(model_file=str(path))
        # As in OPUS-MT, the vocabulary lacks some of the rarest pieces.
        pieces.update(
            model.id_to_piece(i) for i in range(3, len(model) - job["Unlisted"])
        )
    tokens = ["</s>", "<unk>", *sorted(pieces), *TAGS, "<pad>"]
    vocab = folder / "vocab.json"
    vocab.write_text(json.dumps({token: i for i, token in enumerate(tokens)}))
    return MarianTokenizer(
        str(folder / "source.spm"), str(folder / "target.spm"), str(vocab)
    )


def train(tokenizer: Any, job: dict[str, Any]) -> Any:
    pad = tokenizer.pad_token_id
    model = MarianMTModel(
        MarianConfig(
            vocab_size=len(tokenizer),
            pad_token_id=pad,
            decoder_start_token_id=pad,
            scale_embedding=True,
            max_position_embeddings=512,
            init_std=0.1,
            dropout=0,
            **job["Config"],
        )
    )
    model.final_logits_bias.normal_(std=0.3)
    optimizer = torch.optim.Adam(model.parameters(), lr=3e-3)
    for _ in range(job["Steps"]):
        pairs = random.sample(job["Pairs"], 32)
        batch = tokenizer(
            [random.choice(["", TAGS[0] + " "]) + pair["Source"] for pair in pairs],
            text_target=[pair["Target"] for pair in pairs],
            padding=True,
            return_tensors="pt",
        )
        batch["labels"][batch["labels"] == pad] = -100
        model(**batch).loss.backward()
        optimizer.step()
        optimizer.zero_grad()
        if job["ZeroPadding"]:  # or it drifts, as in a model that was fine-tuned
            model.model.shared.weight.data[pad] = 0
    return model


def save(model: Any, folder: Path, formats: list[str]) -> None:
    """The pickles have the embedding under all its names."""
    model.save_pretrained(folder)
    state = model.state_dict()
    if model.dtype != torch.float32:  # only the oldest models have tables of positions
        for stack in ("encoder", "decoder"):
            del state[f"model.{stack}.embed_positions.weight"]
    for name, zipped in (("pytorch_model.bin", True), ("legacy.bin", False)):
        if name in formats:
            torch.save(state, folder / name, _use_new_zipfile_serialization=zipped)
    if "model.safetensors" not in formats:
        (folder / "model.safetensors").unlink()


def main() -> None:
    job = json.load(sys.stdin)
    random.seed(1)
    torch.manual_seed(1)
    torch.set_num_threads(1)
    folder = Path(job["Folder"])
    tokenizer = make_tokenizer(folder, job)
    tokenizer.save_pretrained(folder)
    model = train(tokenizer, job).to(getattr(torch, job["Type"]))
    save(model, folder, job["Formats"])
    print("{}")


if __name__ == "__main__":
    main()
