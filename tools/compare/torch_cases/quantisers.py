"""The library's operators for quantised weights that PyTorch lacks, in PyTorch's terms."""

import torch
from torch import Tensor

ACTIVATIONS = (torch.float16, torch.bfloat16, torch.float32)


def require(condition: bool, message: str) -> None:
    if not condition:
        raise RuntimeError(message)


def check_matrix(matrix: Tensor) -> None:
    require(matrix.dim() == 2 and matrix.dtype in ACTIVATIONS, "expected a matrix of floats")


def check_groups(matrix: Tensor, size: int) -> None:
    check_matrix(matrix)
    depth = matrix.shape[1]
    require(size in (32, 64, 128, 256) and depth > 0 and depth % size == 0, "bad group size")


def nearest(steps: Tensor, lowest: int, highest: int) -> Tensor:
    return steps.round().clamp(lowest, highest).nan_to_num(lowest)


def quotient(dividend: Tensor, divisor: int) -> Tensor:
    """CUDA would multiply by the reciprocal of a number."""
    return dividend / torch.full_like(dividend, divisor)


def quantize_int8(weight: Tensor) -> tuple[Tensor, Tensor]:
    check_matrix(weight)
    wide = weight.float().contiguous()
    scales = quotient(wide.abs().amax(1), 127).clamp(min=2**-23).to(weight.dtype)
    return nearest(wide / scales[:, None].float(), -127, 127).to(torch.int8), scales


def quantize_int4(weight: Tensor, group_size: int) -> tuple[Tensor, Tensor]:
    check_groups(weight, group_size)
    groups = weight.float().contiguous().unflatten(1, (-1, group_size))
    least = groups.amin(2)
    spacing = quotient((groups.amax(2) - least).clamp(min=1e-6), 15)
    pairs = torch.stack([spacing, least + 8 * spacing], 2).to(weight.dtype)
    scales, zeros = pairs.float().split(1, 2)
    levels = (nearest((groups - zeros) / scales, -8, 7) + 8).flatten(1).to(torch.uint8)
    packed = levels[:, ::2] << 4 | levels[:, 1::2]
    return packed, pairs.transpose(0, 1).clone(memory_format=torch.contiguous_format)


def linear_int8(
    input: Tensor, values: Tensor, scales: Tensor, bias: Tensor | None = None
) -> Tensor:
    product = torch._weight_int8pack_mm(input, values, scales)
    return product if bias is None else product.add_(bias)


def linear_int4(
    input: Tensor,
    packed: Tensor,
    group_size: int,
    scales_and_zeros: Tensor,
    bias: Tensor | None = None,
) -> Tensor:
    product = torch._weight_int4pack_mm(input, packed, group_size, scales_and_zeros)
    return product if bias is None else product.add_(bias)


LIBRARY = torch.library.Library("clops", "FRAGMENT")
for function in quantize_int8, quantize_int4, linear_int8, linear_int4:
    LIBRARY.define(torch.library.infer_schema(function, mutates_args=(), op_name=function.__name__))
    LIBRARY.impl(function.__name__, function, "CompositeImplicitAutograd")
