"""The cells that PyTorch calls on an outside device, and that only CUDA has.

They serve nn.LSTMCell, nn.GRUCell and the networks that native/recurrent.cpp leaves to PyTorch.
Autograd follows the operators in here, and so the workspace for CUDA's backward is empty.
"""

from collections.abc import Callable
from typing import TypeAlias

import torch

from ._synonyms import widened

Bias: TypeAlias = "torch.Tensor | None"


def _biased(gates: torch.Tensor, bias: Bias) -> torch.Tensor:
    return widened(gates) if bias is None else widened(gates) + bias


def _lstm_cell(
    input_gates: torch.Tensor,
    hidden_gates: torch.Tensor,
    cx: torch.Tensor,
    input_bias: Bias = None,
    hidden_bias: Bias = None,
) -> tuple[torch.Tensor, ...]:
    gates = _biased(input_gates, input_bias) + _biased(hidden_gates, hidden_bias)
    admit, forget, cell, emit = gates.chunk(4, 1)
    cy = torch.addcmul(forget.sigmoid() * cx, admit.sigmoid(), cell.tanh())
    return (emit.sigmoid() * cy.tanh()).to(cx.dtype), cy.to(cx.dtype), cx.new_empty(0)


def _gru_cell(
    input_gates: torch.Tensor,
    hidden_gates: torch.Tensor,
    hx: torch.Tensor,
    input_bias: Bias = None,
    hidden_bias: Bias = None,
) -> tuple[torch.Tensor, ...]:
    reset_x, update_x, new_x = _biased(input_gates, input_bias).chunk(3, 1)
    reset_h, update_h, new_h = _biased(hidden_gates, hidden_bias).chunk(3, 1)
    new = torch.addcmul(new_x, (reset_x + reset_h).sigmoid(), new_h).tanh()
    hy = torch.addcmul(new, (update_x + update_h).sigmoid(), hx - new)
    return hy.to(hx.dtype), hx.new_empty(0)


CELLS: dict[str, Callable[..., tuple[torch.Tensor, ...]]] = {
    "_thnn_fused_gru_cell": _gru_cell,
    "_thnn_fused_lstm_cell": _lstm_cell,
}
