"""PyTorch's answer to a case, in the form that `clops eval` prints."""

import math
import os
import sys
import warnings
from multiprocessing.connection import Connection
from typing import Any

import torch

from .call import (
    REFUSALS,
    Call,
    UnknownOperatorError,
    first_line,
    flatten,
    layout,
    make_tensor,
    read_call,
    storage,
)
from .cuda_meaning import run_as_on_cuda
from .notation import NotationError


def serve(connection: Connection, device: str) -> None:
    """Sends a description of the device, then answers each case that comes."""
    warnings.simplefilter("ignore", UserWarning)  # Edge cases draw many, on purpose.
    is_cuda = device.startswith("cuda")
    if is_cuda:
        _set_up_cuda(device)
    name = torch.cuda.get_device_name() if is_cuda else device
    connection.send({"name": name, "version": str(torch.__version__)})
    while True:
        op, text = connection.recv()
        try:
            reply = answer(op, text, device)
        except NotationError as error:
            reply = {"malformed": str(error), "is_unknown": isinstance(error, UnknownOperatorError)}
        connection.send({**reply, "spent": is_cuda and _is_poisoned()})


def _set_up_cuda(device: str) -> None:
    if torch.device(device).index is not None:
        torch.cuda.set_device(device)
    # By default CUDA gives up precision for speed in these.
    torch.backends.cudnn.allow_tf32 = False
    torch.backends.cuda.matmul.allow_fp16_reduced_precision_reduction = False
    torch.backends.cuda.matmul.allow_bf16_reduced_precision_reduction = False
    # The driver prints a line for each thread that fails an assertion. Python's errors still show.
    sys.stderr = os.fdopen(os.dup(2), "w", buffering=1)
    for stream in 1, 2:
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream)


def _is_poisoned() -> bool:
    """After a kernel's failed assertion, as for a bad index, every CUDA call of a process fails."""
    try:
        torch.cuda.synchronize()
    except RuntimeError:
        return True
    return False


def _run_uncorrected(call: Call) -> list[torch.Tensor | None]:
    results = flatten(call.run())
    if torch.cuda.is_initialized():
        torch.cuda.synchronize()  # A kernel's refusal comes late.
    if call.name == "aten._cudnn_rnn.default":  # cuDNN's two private buffers are empty in libclops.
        results[-2:] = [buffer.new_empty(0) for buffer in results[-2:]]
    return results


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
        results = run_as_on_cuda(call) if device == "cpu" else _run_uncorrected(call)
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
