"""The decoding peer: Transformers' Pegasus, whose layout is that of Heirloom's model."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import torch
from model import position_signal
from torch import Tensor, nn
from transformers import PegasusConfig, PegasusForConditionalGeneration


def build(config: Mapping[str, int]) -> Any:
    sizes = {
        f"{stack}_{key}": config[ours]
        for stack in ("encoder", "decoder")
        for key, ours in (
            ("layers", "layers"),
            ("attention_heads", "heads"),
            ("ffn_dim", "feed_forward"),
        )
    }
    return PegasusForConditionalGeneration(
        PegasusConfig(
            vocab_size=config["vocab"],
            d_model=config["width"],
            activation_function="relu",
            scale_embedding=True,
            max_position_embeddings=256,
            pad_token_id=0,
            eos_token_id=1,
            decoder_start_token_id=0,
            forced_eos_token_id=None,
            **sizes,
        )
    ).eval()


def read_weights(file: Path) -> dict[str, Tensor]:
    """The tensors in one of Heirloom's model files, by name."""
    archive = np.load(file)
    return {
        name.removeprefix("weights/"): torch.from_numpy(archive[name])
        for name in archive
        if name.startswith("weights/")
    }


def load(model: Any, weights: Mapping[str, Tensor]) -> None:
    """Copies Heirloom's weights in. Pegasus's attention biases stay zero."""

    def norm(to: nn.LayerNorm, name: str) -> None:
        to.eps = 1e-6
        to.weight.data = weights[f"{name}/norm/gain"]
        to.bias.data = weights[f"{name}/norm/bias"]

    def attention(to: Any, name: str) -> None:
        roles = {"q": "query", "k": "key", "v": "value", "out": "output"}
        for theirs, ours in roles.items():
            getattr(to, f"{theirs}_proj").weight.data = weights[f"{name}/{ours}"].T

    # Id 0 embeds as zero. Its logit changes too, but it is never output.
    embedding = weights["embedding"].clone()
    embedding[0] = 0
    model.model.shared.weight.data.copy_(embedding)
    for name in ("encoder", "decoder"):
        stack = getattr(model.model, name)
        signal = position_signal(256, embedding.shape[1])
        if name == "encoder":
            signal += weights["target_space"]
        stack.embed_positions.weight.data = signal
        norm(stack.layer_norm, name)
        for i, layer in enumerate(stack.layers):
            norm(layer.self_attn_layer_norm, f"{name}/{i}/self")
            attention(layer.self_attn, f"{name}/{i}/self")
            if name == "decoder":
                norm(layer.encoder_attn_layer_norm, f"{name}/{i}/cross")
                attention(layer.encoder_attn, f"{name}/{i}/cross")
            norm(layer.final_layer_norm, f"{name}/{i}/ffn")
            for linear, role in ((layer.fc1, "in"), (layer.fc2, "out")):
                linear.weight.data = weights[f"{name}/{i}/ffn/{role}"].T
                linear.bias.data = weights[f"{name}/{i}/ffn/{role}_bias"]


@torch.inference_mode()
def generate(model: Any, source: Tensor, beam: int) -> Tensor:
    """Translates a padded batch with the cache, to the length of its longest source."""
    ids = model.generate(
        input_ids=source,
        attention_mask=source != 0,
        num_beams=beam,
        do_sample=False,
        use_cache=True,
        min_new_tokens=1,  # like Heirloom, which gives no empty translation
        max_new_tokens=source.shape[1],
    )
    return ids[:, 1:]
