"""CUDA's memory-efficient attention, which the CPU lacks, in f64."""

import math

import torch
from torch.nn import functional

from .call import Call


def _scale(call: Call) -> float:
    return call["scale"] if call["scale"] is not None else max(call["query"].shape[-1], 1) ** -0.5


def _wide_heads(call: Call) -> list[torch.Tensor]:
    given = [call["query"], call["key"], call["value"]]
    if any(tensor.dim() != 4 or tensor.dtype != given[0].dtype for tensor in given):
        raise RuntimeError("query, key and value must have 4 dimensions and one dtype")
    return [tensor.double().requires_grad_() for tensor in given]


def _bias(call: Call) -> torch.Tensor:
    """All that is added to the scores."""
    bias = torch.zeros(*call["query"].shape[:3], call["key"].shape[2], dtype=torch.float64)
    if call["attn_bias"] is not None:
        bias += call["attn_bias"]
    if call["is_causal"]:
        bias.masked_fill_(torch.ones_like(bias, dtype=torch.bool).triu(1), -math.inf)
    return bias


def in_rows(heads: torch.Tensor) -> torch.Tensor:
    """A copy in which the heads of a row are adjacent."""
    return heads.transpose(1, 2).clone(memory_format=torch.contiguous_format).transpose(1, 2)


def _like_query(call: Call, heads: torch.Tensor) -> torch.Tensor:
    return in_rows(heads.detach().to(call["query"].dtype))


def forward(call: Call) -> list[torch.Tensor | None]:
    query, key, value = _wide_heads(call)
    bias, scale = _bias(call), _scale(call)
    out = functional.scaled_dot_product_attention(query, key, value, bias, scale=scale)
    logsumexp = (
        (query @ key.mT * scale + bias).logsumexp(-1).detach().nan_to_num(math.nan, math.inf, 0)
    )
    queries = query.shape[2]
    padding = -queries % 32 if call["compute_log_sumexp"] else -queries
    logsumexp = functional.pad(logsumexp.float(), (0, padding), value=math.inf)
    return [_like_query(call, out), logsumexp, torch.tensor(0), torch.tensor(0)]


def backward(call: Call) -> list[torch.Tensor | None]:
    """It trusts `out` and `logsumexp`, so autograd gets a loss that has the same gradients."""
    query, key, value = _wide_heads(call)
    bias, grad_out = _bias(call).requires_grad_(), call["grad_out_"].double()
    logsumexp = call["logsumexp"][..., : query.shape[2], None]
    weights = (query @ key.mT * _scale(call) + bias - logsumexp).exp()
    loss = (weights @ value - weights.sum(-1, keepdim=True) * call["out"]) * grad_out
    *of_heads, of_bias = torch.autograd.grad(loss.sum(), [query, key, value, bias])
    wanted = of_bias.to(call["attn_bias"].dtype) if call["grad_input_mask"][3] else None
    return [*(_like_query(call, gradient) for gradient in of_heads), wanted]
