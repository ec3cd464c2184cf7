#!/usr/bin/env python3
"""Records an f16 forward and backward pass of models that the dataset lacks, a trace for each.

They show whether speed carries over to shapes that no rule was tuned on. Needs the clops package,
timm and transformers. Weights are random, so nothing is downloaded.
"""

import argparse
from pathlib import Path

import timm
import torch
import transformers

import clops

# A batch and an image's side.
VISION = {
    "resnet34": (48, 288),
    "efficientnet_b2": (40, 260),
    "regnetx_032": (56, 224),
    "densenet169": (24, 256),
    "convnext_tiny": (48, 192),
    "vit_small_patch32_384": (72, 384),
}
# A configuration, a batch and a length.
TEXT = {
    "BertForMaskedLM": (transformers.BertConfig(), 24, 160),
    "GPT2LMHeadModel": (transformers.GPT2Config(n_embd=1024, n_head=16, n_layer=8), 6, 384),
    "T5ForConditionalGeneration": (transformers.T5Config(decoder_start_token_id=0), 20, 200),
    "LlamaForCausalLM": (
        transformers.LlamaConfig(
            hidden_size=1280, intermediate_size=3456, num_attention_heads=20, num_hidden_layers=6
        ),
        5,
        640,
    ),
}


def record(name: str, path: Path) -> None:
    if name in VISION:
        batch, side = VISION[name]
        model = timm.create_model(name).to("clops", torch.float16).train()
        images = torch.randn(batch, 3, side, side).to("clops", torch.float16)
        labels = torch.randint(1000, [batch]).to("clops")
        with clops.record(path):
            torch.nn.functional.cross_entropy(model(images), labels).backward()
    else:
        config, batch, length = TEXT[name]
        model = getattr(transformers, name)(config).to("clops", torch.float16).train()
        tokens = torch.randint(config.vocab_size, [batch, length]).to("clops")
        with clops.record(path):
            model(input_ids=tokens, labels=tokens).loss.backward()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="where the traces go")
    parser.add_argument("--model", action="append", choices=[*VISION, *TEXT], help="default: all")
    options = parser.parse_args()
    options.folder.mkdir(parents=True, exist_ok=True)
    for name in options.model or [*VISION, *TEXT]:
        record(name, options.folder / f"{name}_training.txt")


if __name__ == "__main__":
    main()
