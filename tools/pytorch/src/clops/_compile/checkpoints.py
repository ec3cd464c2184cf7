"""How a checkpoint draws its random numbers again. PyTorch's calls know only its devices."""

from typing import Any

import torch
from torch._prims import rng_prims


def _device_of(args: tuple[Any, ...], kwargs: dict[str, Any]) -> torch.device:
    named = kwargs.get("device")
    return named or next((x.device for x in args if torch.is_tensor(x)), torch.device("cpu"))


def _run_and_save_state(op: Any, *args: Any, **kwargs: Any) -> Any:
    device = _device_of(args, kwargs)
    if device.type != "clops":
        return rng_prims.run_and_save_rng_state(op, *args, **kwargs)
    return torch.clops.get_rng_state(device), op(*args, **kwargs)


def _run_with_state(state: torch.Tensor, op: Any, *args: Any, **kwargs: Any) -> Any:
    device = _device_of(args, kwargs)
    if device.type != "clops":
        return rng_prims.run_with_rng_state(state, op, *args, **kwargs)
    present = torch.clops.get_rng_state(device)
    torch.clops.set_rng_state(state, device)
    try:
        return op(*args, **kwargs)
    finally:
        torch.clops.set_rng_state(present, device)


SUBSTITUTES = {
    rng_prims.run_and_save_rng_state: _run_and_save_state,
    rng_prims.run_with_rng_state: _run_with_state,
}
