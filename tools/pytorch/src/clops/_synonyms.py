"""Operators for which PyTorch lists no decomposition, but has the same thing by another name."""

import functools
from collections.abc import Callable
from typing import Any

import torch
from torch._decomp import decomposition_table, decompositions
from torch.optim.adam import adam

aten = torch.ops.aten


def _equal(self: torch.Tensor, other: torch.Tensor) -> bool:
    return self.shape == other.shape and bool(self.eq(other).all())


def _zeros(size: list[int], **options: Any) -> torch.Tensor:
    return torch.zeros(size, **options)


def _assert(self: torch.Tensor, message: str = "Expected a nonzero value") -> None:
    if not self:
        raise RuntimeError(message)


def _mv(self: torch.Tensor, vec: torch.Tensor) -> torch.Tensor:
    return self.mm(vec.unsqueeze(1)).squeeze(1)


def _fused_adam(
    *lists: list[torch.Tensor],
    lr: Any,
    grad_scale: torch.Tensor | None = None,
    found_inf: torch.Tensor | None = None,
    **options: Any,
) -> None:
    """PyTorch's unfused Adam. That counts the step itself, and wants the counts on the CPU."""
    parameters, gradients, *moments, steps = lists
    if not parameters or found_inf:
        return
    if grad_scale is not None:
        torch._foreach_mul_(gradients, grad_scale.reciprocal())
    counts = list(torch.stack(steps).cpu() - 1)
    adam(parameters, gradients, *moments, counts, foreach=True, lr=float(lr), **options)


_fused_adamw = functools.partial(_fused_adam, decoupled_weight_decay=True)

# Other names for what the device can do, by ATen overload.
SYNONYMS: dict[str, Callable[..., Any]] = {
    "equal": _equal,
    "mv": _mv,
    **dict.fromkeys(["_fused_adam_", "_fused_adam_.tensor_lr"], _fused_adam),
    **dict.fromkeys(["_fused_adamw_", "_fused_adamw_.tensor_lr"], _fused_adamw),
    "_efficientzerotensor": _zeros,
    "_embedding_bag_forward_only": aten._embedding_bag.default,
    "_assert_async": _assert,
    "_assert_async.msg": _assert,
}


def _lstm_cell(
    x: torch.Tensor, state: Any, w_ih: Any, w_hh: Any, b_ih: Any = None, b_hh: Any = None
) -> Any:
    gates = torch.nn.functional.linear(x, w_ih, b_ih)
    return decompositions.lstm_cell(gates, *state, w_hh, b_hh, None, chunk_dim=1)


def _gru_cell(
    x: torch.Tensor, state: Any, w_ih: Any, w_hh: Any, b_ih: Any = None, b_hh: Any = None
) -> Any:
    return decompositions.gru_cell_data(x, state, w_ih, b_ih, w_hh, b_hh)


# On an outside device, PyTorch's C++ for these calls fused cells that only CUDA has.
RECURRENT: dict[Any, Callable[..., Any]] = {
    aten.lstm_cell.default: _lstm_cell,
    aten.gru_cell.default: _gru_cell,
    **{op: decomposition_table[op] for op in (aten.lstm.input, aten.lstm.data)},
    **{op: decomposition_table[op] for op in (aten.gru.input, aten.gru.data)},
}
