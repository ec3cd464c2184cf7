#!/usr/bin/env python3
"""Writes the tiny language models of testdata/llm/, and the ids that transformers gives."""

from pathlib import Path
from typing import Any

import torch
import transformers

FOLDER = Path(__file__).resolve().parents[2] / "testdata" / "llm"
PROMPT = [5, 17, 39, 2, 11]
LEAST_LEAD = 2e-3  # Of the best logit over the next. Rounding in f32 moves them by about 1e-5.
SIZES = {
    "vocab_size": 48,
    "hidden_size": 32,
    "intermediate_size": 40,
    "num_hidden_layers": 2,
    "num_attention_heads": 4,
    "num_key_value_heads": 2,
}
LLAMA_3_ROPE = {
    "rope_type": "llama3",
    "rope_theta": 500.0,
    "factor": 8.0,
    "low_freq_factor": 1.0,
    "high_freq_factor": 4.0,
    "original_max_position_embeddings": 64,
}


def drawn(config: Any, seed: int) -> Any:
    """Weights large enough that every part sways the ids, and that bf16 holds exactly."""
    torch.manual_seed(seed)
    model = transformers.AutoModelForCausalLM.from_config(config).eval()
    for name, weight in model.named_parameters():
        weight.copy_(weight.normal_(float("norm" in name), 0.3).bfloat16())
    return model


def greedy(model: Any, count: int) -> list[int] | None:
    """None if a choice is too close to call, or the ids hardly vary."""
    ids = list(PROMPT)
    for _ in range(count):
        best = model(torch.tensor([ids])).logits[0, -1].topk(2)
        if best.values[0] - best.values[1] < LEAST_LEAD:
            return None
        ids.append(int(best.indices[0]))
    return ids[len(PROMPT) :] if len(set(ids[-20:])) > 8 else None


def write(name: str, config: Any, count: int, **saving: str) -> None:
    for seed in range(100):
        if ids := greedy(model := drawn(config, seed), count):
            model.bfloat16().save_pretrained(FOLDER / name, **saving)
            (FOLDER / name / "generation_config.json").unlink()
            (FOLDER / name / "ids.txt").write_text(",".join(map(str, ids)) + "\n")
            return
    raise RuntimeError(f"no seed suits {name}")


if __name__ == "__main__":
    torch.set_grad_enabled(False)
    llama = transformers.LlamaConfig(**SIZES, rope_parameters=LLAMA_3_ROPE)
    write("llama", llama, 270, max_shard_size="20KB")  # It passes into a second graph.
    write("qwen2", transformers.Qwen2Config(**SIZES, tie_word_embeddings=True), 30)
