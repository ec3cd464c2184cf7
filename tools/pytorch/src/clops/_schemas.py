"""Holds a Python function to the schema of the ATen overload that it serves.

PyTorch writes its decompositions for compilers, where nothing is aliased or written, and no
generator is given. A kernel must mind all three.
"""

import threading
from collections.abc import Callable
from typing import Any

import torch
from torch._prims_common.wrappers import _maybe_resize_out

KEY = "PrivateUse1"
AUTOCAST = torch._C.DispatchKeySet(torch._C.DispatchKey.AutocastPrivateUse1)

# An out= that has the right number of elements keeps its shape.
RANGES = ("linspace", "logspace")


class _UnderWay(threading.local):
    def __init__(self) -> None:
        self.operators: set[str] = set()


_under_way = _UnderWay()


def _new_memory(results: list[Any], inputs: list[torch.Tensor]) -> list[Any]:
    """The results, with a copy in place of each that is a view."""
    owned: list[Any] = []
    for result in results:
        is_view = isinstance(result, torch.Tensor) and (
            any(torch._C._is_alias_of(result, x) for x in inputs + owned if x is not None)
            or not torch.ops.aten.is_non_overlapping_and_dense(result)
            or result.is_conj()
        )
        owned.append(result.clone() if is_view else result)
    return owned


class Kernel:
    """Serves `op` by `function`, which takes neither out= nor a generator.

    The CPU fallback takes over if the function returns `NotImplemented`, or ends in the operator
    itself.
    """

    def __init__(self, op: Any, function: Callable[..., Any]) -> None:
        self.function = function
        self.fallback = torch.library.get_kernel(op, KEY)
        self.name = op.overloadpacket.__name__
        arguments = op._schema.arguments
        self.out_names = [argument.name for argument in arguments if argument.is_out]
        self.takes_dtype = any(argument.name == "dtype" for argument in arguments)
        self.result_count = len(op._schema.returns)
        self.is_in_place = arguments[0].is_write and not self.out_names

    def __call__(self, keys: Any, *args: Any, **kwargs: Any) -> Any:
        if self.name not in _under_way.operators:
            _under_way.operators.add(self.name)
            try:
                with torch._C._ExcludeDispatchKeyGuard(AUTOCAST):  # It is for whole operators.
                    results = self._run(args, dict(kwargs))
            finally:
                _under_way.operators.remove(self.name)
            if results is not NotImplemented:
                return results
        return self.fallback.call_boxed(keys, *args, **kwargs)

    def _run(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        outs = [kwargs.pop(name) for name in self.out_names]
        inputs = [x for x in (*args, *kwargs.values()) if isinstance(x, torch.Tensor)]
        if len({x.is_cpu for x in inputs + outs}) > 1:
            args = self._on_one_device(args, inputs, outs)
        if outs and not inputs:  # It is a factory.
            kwargs.update(dtype=outs[0].dtype, device=outs[0].device)
        elif outs and self.takes_dtype and kwargs.get("dtype") is None:
            kwargs.update(dtype=outs[0].dtype)
        results = self._with_generator(kwargs.pop("generator", None), args, kwargs)
        if results is NotImplemented or self.result_count == 0:
            return results
        if self.is_in_place:
            return args[0] if results is args[0] else args[0].copy_(results)
        results = list(results) if self.result_count > 1 else [results]
        results = list(map(self._deliver, results, outs)) if outs else _new_memory(results, inputs)
        return tuple(results) if self.result_count > 1 else results[0]

    def _on_one_device(
        self, args: tuple[Any, ...], inputs: list[torch.Tensor], outs: list[torch.Tensor]
    ) -> tuple[Any, ...]:
        """As on CUDA, a single number that is only read may come from the CPU."""
        written = inputs[:1] if self.is_in_place else outs
        if any(x.is_cpu for x in written) or any(x.is_cpu and x.dim() > 0 for x in inputs):
            raise RuntimeError(
                f"Expected all tensors to be on the same device, but {self.name} got one on the CPU"
            )
        device = next(x.device for x in inputs + outs if not x.is_cpu)
        return tuple(x.to(device) if isinstance(x, torch.Tensor) and x.is_cpu else x for x in args)

    def _with_generator(self, generator: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        if generator is None:
            return self.function(*args, **kwargs)
        torch.ops.clops.set_thread_generator(generator)
        try:
            return self.function(*args, **kwargs)
        finally:
            torch.ops.clops.set_thread_generator(None)

    def _deliver(self, result: torch.Tensor, out: torch.Tensor) -> torch.Tensor:
        if not torch.can_cast(result.dtype, out.dtype):
            raise RuntimeError(f"result type {result.dtype} can't be cast to {out.dtype}")
        if self.name in RANGES and result.numel() == out.numel():
            result = result.view(out.shape)
        return _maybe_resize_out(out, result.shape).copy_(result)
