"""The operators that the traces name and PyTorch has dropped, as calls of their successors."""

from collections.abc import Callable
from typing import Any

Translation = tuple[str, list[Any]]


def _sum(self: Any, dim: Any, keepdim: bool = False, dtype: Any = None) -> Translation:
    return "aten.sum.dim_IntList", [self, dim, keepdim, dtype]


def _im2col_backward(
    grad_output: Any, input_size: Any, kernel_size: Any, dilation: Any, padding: Any, stride: Any
) -> Translation:
    return "aten.col2im.default", [grad_output, input_size, kernel_size, dilation, padding, stride]


def _col2im_backward(
    grad_output: Any, kernel_size: Any, dilation: Any, padding: Any, stride: Any
) -> Translation:
    return "aten.im2col.default", [grad_output, kernel_size, dilation, padding, stride]


def _resampled_size(output_size: Any, input_size: Any, scale_factors: Any) -> Any:
    if bool(output_size) == bool(scale_factors):
        raise ValueError("Must specify exactly one of output_size and scale_factors")
    return output_size or [int(n * s) for n, s in zip(input_size[2:], scale_factors, strict=True)]


def _nearest_backward(
    grad_output: Any, output_size: Any, input_size: Any, scale_factors: Any
) -> Translation:
    size = _resampled_size(output_size, input_size, scale_factors)
    arguments = [grad_output, size, input_size, *(scale_factors or [])]
    return "aten.upsample_nearest2d_backward.default", arguments


def _bilinear_backward(
    grad_output: Any, output_size: Any, input_size: Any, align_corners: bool, scale_factors: Any
) -> Translation:
    size = _resampled_size(output_size, input_size, scale_factors)
    arguments = [grad_output, size, input_size, align_corners, *(scale_factors or [])]
    return "aten.upsample_bilinear2d_backward.default", arguments


# Each takes the dropped schema's arguments, and gives the successor's in their order.
SUCCESSORS: dict[str, Callable[..., Translation]] = {
    "aten.sum.SymInt": _sum,
    "aten.im2col_backward.default": _im2col_backward,
    "aten.col2im_backward.default": _col2im_backward,
    "aten.upsample_nearest2d_backward.vec": _nearest_backward,
    "aten.upsample_bilinear2d_backward.vec": _bilinear_backward,
}
