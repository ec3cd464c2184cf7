"""PyTorch's answer to a case, in the form that `clops eval` prints."""

import math
from typing import Any

import torch

from .call import REFUSALS, first_line, flatten, layout, make_tensor, read_call, storage
from .cuda_meaning import run_as_on_cuda
from .notation import NotationError


def answer(name: str, text: str, device: str) -> dict[str, Any]:
    """Runs a case, all of whose tensors have their data."""
    torch.manual_seed(0)
    try:
        call = read_call(name, text, device)
        if any(spec.data is None and 0 not in spec.shape for spec in call.tensors()):
            raise NotationError("a tensor has no data")
        call = call.converted(lambda spec: make_tensor(spec, device))
        inputs = _named_tensors(call.arguments)
        before = {key: _bytes(tensor).clone() for key, tensor in inputs.items()}
        results = run_as_on_cuda(call) if device == "cpu" else flatten(call.run())
    except REFUSALS as error:
        return {"op": name, "error": first_line(error)}
    if not call.op._schema.returns:
        results = []
    line = {"op": name, "outputs": [None if r is None else _describe(r) for r in results]}
    updated = {
        key: _describe(tensor)
        for key, tensor in inputs.items()
        if not any(tensor is r for r in results) and not torch.equal(before[key], _bytes(tensor))
    }
    return {**line, "updated": updated} if updated else line


def _named_tensors(arguments: dict[str, Any]) -> dict[str, torch.Tensor]:
    """Those in a list are called name[0] and so on."""
    named = dict(arguments)
    for name, value in arguments.items():
        if isinstance(value, list):
            named.update({f"{name}[{i}]": element for i, element in enumerate(value)})
    return {name: value for name, value in named.items() if isinstance(value, torch.Tensor)}


def _bytes(tensor: torch.Tensor) -> torch.Tensor:
    return storage(tensor).view(torch.uint8)


def _describe(tensor: torch.Tensor) -> dict[str, Any]:
    flat = tensor.cpu().flatten()
    if flat.is_complex():
        parts = _shortest(torch.view_as_real(flat.resolve_conj()).flatten())
        data: list[Any] = [parts[i : i + 2] for i in range(0, len(parts), 2)]
    else:
        data = _shortest(flat) if flat.is_floating_point() else flat.long().tolist()
    return {**layout(tensor), "data": data}


def _shortest(flat: torch.Tensor) -> list[float | str]:
    """Each element with the fewest digits that round back to it."""

    def shorten(value: float) -> float | str:
        if not math.isfinite(value):
            return str(value)
        candidates = [float(f"{value:.{digits}g}") for digits in range(1, 18)]
        rounded = torch.tensor(candidates, dtype=flat.dtype).tolist()
        return next(c for c, r in zip(candidates, rounded, strict=True) if r == value)

    return [shorten(value) for value in flat.tolist()]
