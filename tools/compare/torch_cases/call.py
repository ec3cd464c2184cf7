"""A case as a call of a PyTorch operator, with its arguments by name."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import torch
import torch.onnx.ops  # Registers the operators of the namespace onnx.

from . import quantisers  # noqa: F401 (It registers the operators of the namespace clops.)
from .notation import DTYPE_NAMES, NotationError, TensorSpec, parse
from .successors import SUCCESSORS

# What PyTorch raises for a call that it refuses.
REFUSALS = (RuntimeError, IndexError, ValueError, TypeError)


class UnknownOperatorError(NotationError):
    """A case names an operator that this release of PyTorch lacks."""


@dataclass(frozen=True)
class Call:
    name: str
    op: Any
    arguments: dict[str, Any]  # Those that the case gives.

    def __getitem__(self, name: str) -> Any:
        """An argument, or its default."""
        if name in self.arguments:
            return self.arguments[name]
        return {p.name: p.default_value for p in self.op._schema.arguments}[name]

    def run(self) -> Any:
        return self.op(**self.arguments)

    def tensors(self) -> list[Any]:
        """The tensors among the arguments, or their TensorSpecs before they are made."""
        values = flatten(list(self.arguments.values()))
        return [value for value in values if isinstance(value, torch.Tensor | TensorSpec)]

    def changed(self, /, **arguments: Any) -> "Call":
        return replace(self, arguments={**self.arguments, **arguments})

    def converted(self, convert: Callable[[Any], Any]) -> "Call":
        """The call with `convert` applied to each of its tensors."""

        def visit(value: Any) -> Any:
            if isinstance(value, list):
                return [visit(element) for element in value]
            return convert(value) if isinstance(value, torch.Tensor | TensorSpec) else value

        return self.changed(**{name: visit(value) for name, value in self.arguments.items()})


def read_call(name: str, text: str, device: str) -> Call:
    """The call, still with TensorSpecs. Where the case says 'cuda' it means `device`."""
    positional, keywords = parse(text)
    if name in SUCCESSORS:
        name, positional = SUCCESSORS[name](*positional, **keywords)
        keywords = {}
    try:
        namespace, packet, overload = name.split(".")
        if namespace == "torchvision":
            import torchvision  # noqa: F401, PLC0415 (Only its own cases need it.)
        op = getattr(getattr(getattr(torch.ops, namespace), packet), overload)
    except (AttributeError, ValueError) as error:
        raise UnknownOperatorError(f"PyTorch has no operator {name}") from error
    names = [parameter.name for parameter in op._schema.arguments]
    if len(positional) > len(names):
        raise TypeError(f"{name} takes at most {len(names)} arguments")
    arguments = dict(zip(names, positional, strict=False), **keywords)
    if arguments.get("device") is not None:
        arguments["device"] = torch.device("cpu" if "cpu" in arguments["device"] else device)
    elif "device" in names and not Call(name, op, arguments).tensors():
        arguments["device"] = torch.device(device)  # A factory would run on the CPU.
    return Call(name, op, arguments)


def make_tensor(spec: TensorSpec, device: str) -> torch.Tensor:
    """The tensor, with the spec's data or else with undefined contents."""
    if spec.data is None:
        flat = torch.empty(spec.extent(), dtype=spec.dtype, device=device)
    elif spec.dtype.is_complex:
        pairs = [value if isinstance(value, list) else [value, 0] for value in spec.data]
        parts = torch.tensor(pairs, dtype=spec.dtype.to_real(), device=device)
        flat = torch.view_as_complex(parts.reshape(-1, 2))
    else:
        flat = torch.tensor(spec.data, dtype=spec.dtype, device=device)
    if flat.numel() < spec.extent() and 0 not in spec.shape:
        raise NotationError(f"data has {flat.numel()} elements, the tensor needs {spec.extent()}")
    return flat.as_strided(spec.shape, spec.strides(), spec.offset)


def storage(tensor: torch.Tensor) -> torch.Tensor:
    """All of a tensor's storage, which unlike the tensor never overlaps itself."""
    return tensor.as_strided([tensor.untyped_storage().nbytes() // tensor.element_size()], [1], 0)


def flatten(value: Any) -> list[Any]:
    """Nested lists as one, where a sparse tensor stands for its indices and values."""
    if isinstance(value, list | tuple):
        return [leaf for element in value for leaf in flatten(element)]
    if isinstance(value, torch.Tensor) and value.is_sparse:
        return [value._indices(), value._values()]
    return [value]


def layout(tensor: torch.Tensor) -> dict[str, Any]:
    return {
        "dtype": DTYPE_NAMES[tensor.dtype],
        "shape": list(tensor.shape),
        "stride": list(tensor.stride()),
    }


def first_line(error: Exception) -> str:
    return str(error).partition("\n")[0][:160]
