"""Serves operators that the library lacks by PyTorch's own decompositions."""

import threading
from collections.abc import Callable
from typing import Any

import torch
from torch._decomp import decomposition_table

from ._synonyms import RECURRENT, SYNONYMS

KEY = "PrivateUse1"
KERNEL_KEYS = (
    KEY,
    "CompositeImplicitAutograd",
    "CompositeExplicitAutograd",
    "CompositeExplicitAutogradNonFunctional",
)

# PyTorch does not decompose the backwards of these, but autograd can follow their decompositions.
RESAMPLING = ("aten::replication_pad", "aten::upsample_", "aten::_upsample_nearest_exact")

_library = torch.library.Library("aten", "IMPL")


class _UnderWay(threading.local):
    def __init__(self) -> None:
        self.operators: set[str] = set()


_under_way = _UnderWay()


def _decompose(decomposition: Callable[..., Any], args: Any, kwargs: Any, outs: list[Any]) -> Any:
    """Not every decomposition takes `out=`, so the results are copied there."""
    if not outs or decomposition.__name__.endswith("_out"):
        return decomposition(*args, *outs, **kwargs)
    if not any(isinstance(argument, torch.Tensor) for argument in args):  # It is a factory.
        kwargs.update(dtype=outs[0].dtype, device=outs[0].device)
    results = decomposition(*args, **kwargs)
    for out, result in zip(outs, results if len(outs) > 1 else [results], strict=True):
        if not torch.can_cast(result.dtype, out.dtype):
            raise RuntimeError(f"result type {result.dtype} can't be cast to {out.dtype}")
        out.resize_(result.shape).copy_(result)
    return tuple(outs) if len(outs) > 1 else outs[0]


def _kernel(op: Any, decomposition: Callable[..., Any]) -> Callable[..., Any]:
    """Some decompositions end in the operator itself. That call gets the CPU fallback."""
    fallback = torch.library.get_kernel(op, KEY)
    name = op.overloadpacket.__name__
    out_names = [argument.name for argument in op._schema.arguments if argument.is_out]

    def kernel(keys: Any, *args: Any, **kwargs: Any) -> Any:
        if name in _under_way.operators:
            return fallback.call_boxed(keys, *args, **kwargs)
        _under_way.operators.add(name)
        try:
            outs = [kwargs.pop(out_name) for out_name in out_names]
            return _decompose(decomposition, args, kwargs, outs)
        finally:
            _under_way.operators.remove(name)

    return kernel


def _lacks_kernel(name: str) -> bool:
    """False too for TorchScript's builtins, which the dispatcher does not know."""
    return bool(torch._C._dispatch_has_kernel(name)) and not any(
        torch._C._dispatch_has_kernel_for_dispatch_key(name, key) for key in KERNEL_KEYS
    )


def _lacks_backward(op: Any) -> bool:
    name = op.name()
    return (
        name.startswith(RESAMPLING)
        and "." not in name
        and _lacks_kernel(f"{name}_backward.grad_input")
    )


def register() -> None:
    # Otherwise nn's transformer layers, in inference, call fused operators that would fall back.
    torch.backends.mha.set_fastpath_enabled(False)
    for name, synonym in SYNONYMS.items():
        if not torch._C._dispatch_has_kernel_for_dispatch_key(f"aten::{name}", KEY):
            _library.impl(name, synonym, KEY)
    for op, decomposition in RECURRENT.items():
        _library.impl(op, decomposition, KEY)
        _library.impl(op, decomposition, f"Autograd{KEY}")
    for op, decomposition in decomposition_table.items():
        if _lacks_backward(op):
            _library.impl(op, decomposition, f"Autograd{KEY}")
        if op.namespace == "aten" and _lacks_kernel(op.name()):
            _library.impl(op, _kernel(op, decomposition), KEY, with_keyset=True)
