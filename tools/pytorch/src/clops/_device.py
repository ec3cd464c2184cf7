"""Devices, memory and random numbers, by the names of `torch.cuda`."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple, TypeAlias

import torch

__all__ = [
    "DeviceProperties",
    "current_device",
    "device",
    "device_count",
    "empty_cache",
    "get_amp_supported_dtype",
    "get_device_name",
    "get_device_properties",
    "get_rng_state",
    "get_rng_state_all",
    "initial_seed",
    "is_available",
    "is_bf16_supported",
    "is_initialized",
    "manual_seed",
    "manual_seed_all",
    "max_memory_allocated",
    "max_memory_reserved",
    "mem_get_info",
    "memory_allocated",
    "memory_reserved",
    "memory_stats",
    "reset_peak_memory_stats",
    "set_device",
    "set_rng_state",
    "set_rng_state_all",
    "synchronize",
]

# None, and a device without an index, mean the current one.
Device: TypeAlias = "torch.device | str | int | None"


class DeviceProperties(NamedTuple):
    name: str
    vendor: str
    platform: str
    is_gpu: bool
    has_fp64: bool
    multi_processor_count: int
    total_memory: int


def index_of(device: Device) -> int:
    if isinstance(device, str | torch.device):
        named = torch.device(device)
        if named.type != "clops":
            raise ValueError(f"Expected a clops device, but got {named}")
        device = named.index
    return int(torch.ops.clops.checked_index(-1 if device is None else device))


def device_count() -> int:
    return int(torch.ops.clops.device_count())


def is_available() -> bool:
    return device_count() > 0


def is_initialized() -> bool:
    """Tracers ask, before they take "clops" for the current device."""
    return is_available()


def current_device() -> int:
    return index_of(None)


def set_device(device: Device) -> None:
    torch.accelerator.set_device_index(index_of(device))


@contextmanager
def device(device: Device) -> Iterator[None]:
    """Selects a device for the length of a `with` block."""
    previous = current_device()
    set_device(device)
    try:
        yield
    finally:
        set_device(previous)


def get_device_properties(device: Device = None) -> DeviceProperties:
    return DeviceProperties(*torch.ops.clops.device_properties(index_of(device)))


def get_device_name(device: Device = None) -> str:
    return get_device_properties(device).name


def is_bf16_supported() -> bool:
    return True


def get_amp_supported_dtype() -> list[torch.dtype]:
    return [torch.float16, torch.bfloat16]


def synchronize(device: Device = None) -> None:
    torch.accelerator.synchronize(index_of(device))


def memory_stats(device: Device = None) -> dict[str, Any]:
    return dict(torch.accelerator.memory_stats(index_of(device)))


def memory_allocated(device: Device = None) -> int:
    return int(torch.accelerator.memory_allocated(index_of(device)))


def max_memory_allocated(device: Device = None) -> int:
    return int(torch.accelerator.max_memory_allocated(index_of(device)))


def memory_reserved(device: Device = None) -> int:
    return int(torch.accelerator.memory_reserved(index_of(device)))


def max_memory_reserved(device: Device = None) -> int:
    return int(torch.accelerator.max_memory_reserved(index_of(device)))


def reset_peak_memory_stats(device: Device = None) -> None:
    torch.accelerator.reset_peak_memory_stats(index_of(device))


def mem_get_info(device: Device = None) -> tuple[int, int]:
    """Free and total bytes. OpenCL does not tell what other processes hold."""
    free, total = torch.accelerator.get_memory_info(index_of(device))
    return free, total


def empty_cache() -> None:
    torch.accelerator.empty_cache()


def _generator(device: Device) -> torch.Generator:
    return torch.ops.clops.default_generator(index_of(device))


def manual_seed(seed: int) -> None:
    _generator(None).manual_seed(int(seed))


def manual_seed_all(seed: int) -> None:
    for index in range(device_count()):
        _generator(index).manual_seed(int(seed))


def initial_seed() -> int:
    return int(_generator(None).initial_seed())


def get_rng_state(device: Device = None) -> torch.Tensor:
    return _generator(device).get_state()


def set_rng_state(new_state: torch.Tensor, device: Device = None) -> None:
    _generator(device).set_state(new_state)


def get_rng_state_all() -> list[torch.Tensor]:
    return [get_rng_state(index) for index in range(device_count())]


def set_rng_state_all(new_states: Iterable[torch.Tensor]) -> None:
    for index, state in enumerate(new_states):
        set_rng_state(state, index)


def _is_in_bad_fork() -> bool:
    """`torch.manual_seed` asks. Generators live on the host, so a fork cannot harm them."""
    return False


def _lazy_init() -> None:
    """Without this, `torch.accelerator.synchronize` takes the device for unused and never waits."""
