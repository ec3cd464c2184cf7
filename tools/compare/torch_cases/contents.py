"""Gives a call's tensors signed random contents that are valid for its operator."""

from collections.abc import Callable
from typing import Any

import torch

from .call import Call, make_tensor, storage

POSITIVE_ARGUMENTS = {"running_var", "save_invstd", "rstd", "total_weight"}
POSITIVE_OPERATORS = {"sqrt", "rsqrt", "log2", "pow"}
DIVISIONS = {"div", "div_", "floor_divide", "fmod", "remainder"}


def with_contents(specified: Call, device: str) -> Call:
    """Makes the tensors of a call from read_call. Those with data= keep it."""
    call = specified.converted(lambda spec: make_tensor(spec, device))
    pairs = list(zip(specified.tensors(), call.tensors(), strict=True))
    for _, tensor in pairs:
        _randomize(storage(tensor))
    operator = call.name.split(".")[1]
    for name, value in call.arguments.items():
        is_divisor = operator in DIVISIONS and name == "other"
        positive = name in POSITIVE_ARGUMENTS or operator in POSITIVE_OPERATORS or is_divisor
        if positive and isinstance(value, torch.Tensor):
            _make_positive(storage(value))
    if operator in RULES:
        RULES[operator](call)
    for spec, tensor in pairs:
        if spec.data is not None:
            storage(tensor).copy_(storage(make_tensor(spec, device)))
    return call


def _randomize(flat: torch.Tensor) -> None:
    if flat.is_complex():
        torch.view_as_real(flat).uniform_(-1, 1)
    elif flat.is_floating_point():
        flat.uniform_(-1, 1)
    elif flat.dtype == torch.bool:
        flat.random_(0, 2)
    else:
        flat.random_(-100 if flat.is_signed() else 0, 100)


def _make_positive(flat: torch.Tensor) -> None:
    if flat.is_floating_point():
        flat.uniform_(0.5, 1.5)
    else:
        flat.random_(1, 2 if flat.dtype == torch.bool else 10)


def _draw(indices: torch.Tensor, limit: int) -> None:
    if indices.numel() > 0:
        if limit < 1:
            raise ValueError("no index is valid in an empty dimension")
        storage(indices).random_(0, limit)


def _along_dim(call: Call) -> None:
    _draw(call["index"], call["self"].size(call["dim"]) if call["self"].dim() else 1)


def _advanced_indices(call: Call) -> None:
    dim = 0
    for index in call["indices"]:
        is_mask = index is not None and index.dtype in (torch.bool, torch.uint8)
        if index is not None:
            _draw(index, 2 if is_mask else call["self"].size(dim))
        dim += index.dim() if is_mask else 1


def _bags(call: Call) -> None:
    """The bags are of equal size, give or take one."""
    indices, offsets = call["indices"], call["offsets"]
    _draw(indices, call["weight"].size(0))
    bags = max(len(offsets) - bool(call.arguments.get("include_last_offset")), 1)
    offsets.copy_(torch.arange(len(offsets), device=offsets.device) * len(indices) // bags)
    if "offset2bag" in call.arguments and call["offset2bag"].numel() > 0:
        positions = torch.arange(len(indices), device=offsets.device)
        call["offset2bag"].copy_(torch.bucketize(positions, offsets.contiguous(), right=True) - 1)


def _pooling_indices(call: Call) -> None:
    names = ("self", "kernel_size", "stride", "padding", "dilation", "ceil_mode")
    _, indices = torch.ops.aten.max_pool2d_with_indices(*(call[name] for name in names))
    call["indices"].copy_(indices)


def _sparse_indices(call: Call) -> None:
    for row, size in zip(call["indices"], call["size"], strict=False):
        row.random_(0, max(size, 1))


def _positions(call: Call) -> None:
    if call["position_ids"] is not None:
        _draw(call["position_ids"], call["cos_cache"].size(0))


def _run_forward(forward: Any, backward: Call, **others: Any) -> Any:
    """Takes the arguments of the backward call that have the same names."""
    names = {parameter.name for parameter in forward._schema.arguments} - others.keys()
    return forward(**{name: backward[name] for name in names}, **others)


def _recurrent_state(call: Call) -> None:
    """Only the forward call can make the buffers that cuDNN's backward call takes."""
    forward = torch.ops.aten._cudnn_rnn.default
    output, _, _, reserve, weight_buf = _run_forward(forward, call, weight_buf=None)
    call.arguments.update(output=output, reserve=reserve, weight_buf=weight_buf)


def _attention_state(call: Call) -> None:
    """CUDA's backward call reads the seeds on the host, where the forward call leaves them."""
    forward = torch.ops.aten._scaled_dot_product_efficient_attention.default
    out, logsumexp, seed, offset = _run_forward(forward, call, compute_log_sumexp=True)
    call.arguments.update(out=out, logsumexp=logsumexp, philox_seed=seed, philox_offset=offset)


RULES: dict[str, Callable[[Call], None]] = {
    **dict.fromkeys(["gather", "scatter", "scatter_add", "scatter_add_"], _along_dim),
    **dict.fromkeys(["index_select", "index_add", "index_add_"], _along_dim),
    **dict.fromkeys(["index", "index_put", "index_put_", "_index_put_impl_"], _advanced_indices),
    **dict.fromkeys(["_embedding_bag", "_embedding_bag_per_sample_weights_backward"], _bags),
    "embedding": lambda call: _draw(call["indices"], call["weight"].size(0)),
    "embedding_dense_backward": lambda call: _draw(call["indices"], call["num_weights"]),
    "nll_loss_forward": lambda call: _draw(call["target"], call["self"].size(-1)),
    "nll_loss_backward": lambda call: _draw(call["target"], call["self"].size(-1)),
    "max_pool2d_with_indices_backward": _pooling_indices,
    "_sparse_coo_tensor_with_dims_and_tensors": _sparse_indices,
    "RotaryEmbedding": _positions,
    "_cudnn_rnn_backward": _recurrent_state,
    "_scaled_dot_product_efficient_attention_backward": _attention_state,
}
