"""The library's operators that quantise, which PyTorch lacks, in PyTorch's terms."""

import torch

ACTIVATIONS = (torch.float16, torch.bfloat16, torch.float32)


def require(condition: bool, message: str) -> None:
    if not condition:
        raise RuntimeError(message)


def check_matrix(matrix: torch.Tensor) -> None:
    require(matrix.dim() == 2 and matrix.dtype in ACTIVATIONS, "expected a matrix of floats")


def check_groups(matrix: torch.Tensor, size: int) -> None:
    check_matrix(matrix)
    depth = matrix.shape[1]
    require(size in (32, 64, 128, 256) and depth > 0 and depth % size == 0, "bad group size")


def nearest(steps: torch.Tensor, lowest: int, highest: int) -> torch.Tensor:
    return steps.round().clamp(lowest, highest).nan_to_num(lowest)


def quotient(dividend: torch.Tensor, divisor: int) -> torch.Tensor:
    """CUDA would multiply by the reciprocal of a number."""
    return dividend / torch.full_like(dividend, divisor)


def quantize_int8(weight: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
    check_matrix(weight)
    wide = weight.float().contiguous()
    scales = quotient(wide.abs().amax(1), 127).clamp(min=2**-23).to(weight.dtype)
    return nearest(wide / scales[:, None].float(), -127, 127).to(torch.int8), scales


def quantize_int4(weight: torch.Tensor, group_size: int) -> tuple[torch.Tensor, torch.Tensor]:
    check_groups(weight, group_size)
    groups = weight.float().contiguous().unflatten(1, (-1, group_size))
    least = groups.amin(2)
    spacing = quotient((groups.amax(2) - least).clamp(min=1e-6), 15)
    pairs = torch.stack([spacing, least + 8 * spacing], 2).to(weight.dtype)
    scales, zeros = pairs.float().split(1, 2)
    levels = (nearest((groups - zeros) / scales, -8, 7) + 8).flatten(1).to(torch.uint8)
    packed = levels[:, ::2] << 4 | levels[:, 1::2]
    return packed, pairs.transpose(0, 1).clone(memory_format=torch.contiguous_format)


LIBRARY = torch.library.Library("clops", "FRAGMENT")
LIBRARY.define("quantize_int8(Tensor weight) -> (Tensor, Tensor)")
LIBRARY.define("quantize_int4(Tensor weight, int group_size) -> (Tensor, Tensor)")
LIBRARY.impl("quantize_int8", quantize_int8, "CompositeImplicitAutograd")
LIBRARY.impl("quantize_int4", quantize_int4, "CompositeImplicitAutograd")
