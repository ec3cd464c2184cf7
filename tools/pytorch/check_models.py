#!/usr/bin/env python3
"""Runs pretrained models on the device, in strict mode, and compares them with the CPU in f32.

Needs the clops package, timm and transformers, which download the weights from Hugging Face.
"""

import argparse
import sys
from typing import Any

import timm
import torch
import transformers

import clops

MODELS = {
    "timm/resnet18.a1_in1k": None,
    "google/vit-base-patch16-224": transformers.AutoModelForImageClassification,
    "distilbert/distilbert-base-uncased": transformers.AutoModelForMaskedLM,
    "distilbert/distilgpt2": transformers.AutoModelForCausalLM,
}
# The largest error of a logit, as a share of the largest logit.
TOLERANCES = {"float32": 1e-4, "float16": 1e-2}
TEXTS = ["The quick brown fox jumps over the lazy dog, and", "Paris is the capital of"]
NEW_TOKENS = 20


def load(name: str) -> tuple[Any, dict[str, Any]]:
    """The model and its inputs. The texts differ in length, so attention gets a mask."""
    image = torch.randn(1, 3, 224, 224, generator=torch.Generator().manual_seed(0))
    if (kind := MODELS[name]) is None:
        return timm.create_model(f"hf_hub:{name}", pretrained=True).eval(), {"x": image}
    model = kind.from_pretrained(name)
    if model.main_input_name == "pixel_values":
        return model, {"pixel_values": image}
    tokenizer = transformers.AutoTokenizer.from_pretrained(name, padding_side="left")
    tokenizer.pad_token = tokenizer.pad_token or tokenizer.eos_token
    encoded = tokenizer(TEXTS, padding=True, return_tensors="pt")
    return model, {key: encoded[key] for key in ("input_ids", "attention_mask")}


def run(model: Any, inputs: dict[str, Any], device: str, dtype: torch.dtype) -> tuple[Any, Any]:
    """The logits, padding aside, and in f32 the tokens that greedy generation gives."""
    model.to(device, dtype)
    given = {
        key: value.to(device, dtype if value.is_floating_point() else None)
        for key, value in inputs.items()
    }
    output = model(**given)
    logits = getattr(output, "logits", output).cpu().float()
    if "attention_mask" in inputs:
        logits = logits[inputs["attention_mask"].bool()]
    if dtype != torch.float32 or not isinstance(model, transformers.GenerationMixin):
        return logits, None
    lengths = {"min_new_tokens": NEW_TOKENS, "max_new_tokens": NEW_TOKENS}
    padding = model.config.eos_token_id
    return logits, model.generate(**given, **lengths, do_sample=False, pad_token_id=padding).cpu()


@torch.no_grad()  # type: ignore[untyped-decorator]
def check(name: str) -> bool:
    model, inputs = load(name)
    wanted, wanted_tokens = run(model, inputs, "cpu", torch.float32)
    passed = True
    for dtype, tolerance in TOLERANCES.items():
        logits, tokens = run(model, inputs, "clops", getattr(torch, dtype))
        error = ((logits - wanted).abs().max() / wanted.abs().max()).item()
        passed &= error <= tolerance
        print(f"{name}, {dtype}: the error is {error:.1e}, and may be {tolerance:.0e}", flush=True)
        if tokens is not None:
            is_same = torch.equal(tokens, wanted_tokens)
            passed &= is_same
            print(f"{name}: {NEW_TOKENS} greedy tokens {'are the same' if is_same else 'DIFFER'}")
    return passed


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--models", nargs="+", choices=MODELS, default=list(MODELS))
    names = parser.parse_args().models
    clops.set_strict()
    print(f"PyTorch {torch.__version__} on {clops.get_device_name()}")
    failed = [name for name in names if not check(name)]
    print(f"Failed: {', '.join(failed)}" if failed else "All passed.")
    return int(bool(failed))


if __name__ == "__main__":
    sys.exit(main())
