"""torch.compile: Dynamo and AOTAutograd trace, and the library records, fuses and replays."""

from collections.abc import Sequence
from importlib import import_module
from typing import Any

import torch
from torch.utils._pytree import tree_leaves

from . import generation


def backend(module: torch.fx.GraphModule, inputs: Sequence[Any], **_: Any) -> Any:
    """What `backend="clops"` names. Modes and options are Inductor's, and change nothing."""
    # PyTorch's compiler takes seconds to import.
    return import_module(".tracing", __name__).compile_module(module, inputs)


def _uses_device(module: torch.fx.GraphModule) -> bool:
    values = [[node.meta.get("example_value"), node.meta.get("val")] for node in module.graph.nodes]
    return any(
        isinstance(x, torch.Tensor) and x.device.type == "clops" for x in tree_leaves(values)
    )


def register() -> None:
    """Takes the graphs that use the device from the default backend, which would want Triton."""
    inductor = torch._TorchCompileInductorWrapper.__call__

    def choose(self: Any, module: torch.fx.GraphModule, inputs: Any, **options: Any) -> Any:
        if _uses_device(module):
            return backend(module, inputs)
        return inductor(self, module, inputs, **options)

    torch._TorchCompileInductorWrapper.__call__ = choose
    generation.register()
