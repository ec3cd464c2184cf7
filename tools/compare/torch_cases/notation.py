"""Reads a case's `((arguments), {keywords})` into Python values, without evaluating it."""

import ast
import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import torch

DTYPES = {
    "b8": torch.bool,
    "u8": torch.uint8,
    "i8": torch.int8,
    "i16": torch.int16,
    "i32": torch.int32,
    "i64": torch.int64,
    "f16": torch.float16,
    "bf16": torch.bfloat16,
    "f32": torch.float32,
    "f64": torch.float64,
    "c32": torch.complex32,
    "c64": torch.complex64,
    "c128": torch.complex128,
}
DTYPE_NAMES = {dtype: name for name, dtype in DTYPES.items()}
NAMES = {**DTYPES, "nan": math.nan, "inf": math.inf}


class NotationError(Exception):
    """The text is no case, as opposed to a case that PyTorch refuses."""


@dataclass
class TensorSpec:
    """`T(...)`. `data` is the storage from element 0, where a complex element may be [re, im]."""

    shape: Sequence[int]
    dtype: torch.dtype
    stride: Sequence[int] | None = None
    offset: int = 0
    data: Sequence[Any] | None = None

    def strides(self) -> Sequence[int]:
        if self.stride is not None:
            return self.stride
        sizes = [max(size, 1) for size in self.shape]
        return [math.prod(sizes[dim + 1 :]) for dim in range(len(sizes))]

    def extent(self) -> int:
        """The number of elements that the storage needs."""
        if 0 in self.shape:
            return self.offset
        steps = zip(self.shape, self.strides(), strict=True)
        return self.offset + 1 + sum((size - 1) * stride for size, stride in steps)


def parse(text: str) -> tuple[list[Any], dict[str, Any]]:
    """The positional and keyword arguments, with a TensorSpec for each tensor."""
    try:
        match _value(ast.parse(text.strip(), mode="eval").body):
            case [list(positional), dict(keywords)]:
                return positional, keywords
    except (SyntaxError, TypeError) as error:
        raise NotationError(str(error)) from error
    raise NotationError("expected ((arguments), {keywords})")


def _value(node: ast.expr | None) -> Any:
    match node:
        case ast.Constant(value=constant):
            return constant
        case ast.UnaryOp(op=ast.USub(), operand=operand):
            return -_value(operand)
        case ast.Tuple(elts=elements) | ast.List(elts=elements):
            return [_value(element) for element in elements]
        case ast.Dict(keys=keys, values=values):
            return dict(zip(map(_value, keys), map(_value, values), strict=True))
        case ast.Name(id=name) if name in NAMES:
            return NAMES[name]
        case ast.Attribute(value=ast.Name(id="torch"), attr=name) if isinstance(
            getattr(torch, name, None), torch.dtype | torch.layout | torch.memory_format
        ):
            return getattr(torch, name)
        case ast.Call(func=ast.Name(id="T"), args=positional, keywords=keywords):
            named = {str(keyword.arg): _value(keyword.value) for keyword in keywords}
            return TensorSpec(*map(_value, positional), **named)
        case ast.Call(func=ast.Attribute(value=ast.Name(id="torch"), attr="device"), args=[name]):
            return _value(name)
    raise NotationError(f"unexpected {ast.unparse(node) if node else '**'}")
