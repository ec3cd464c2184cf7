"""accelerate finds the device by itself, but not for several processes."""

import os
from typing import Any

import torch

from .._device import is_available, set_device
from .common import Function, device_of_rank, equal_devices, wraps


def _processes(module: Any) -> None:
    state, kinds = module.PartialState, module.DistributedType
    if not hasattr(module, "get_torch_accelerator_backend"):
        raise ImportError("accelerate finds the device only from its release 1.16 on")

    @wraps(state, "_prepare_backend")
    def prepare(original: Function, self: Any, cpu: bool = False, *rest: Any, **named: Any) -> Any:
        """Otherwise each rank would train alone."""
        backend, kind = original(self, cpu, *rest, **named)
        is_rank = int(os.environ.get("LOCAL_RANK", "-1")) >= 0
        if is_rank and not cpu and kind == kinds.NO and is_available():
            return backend or "gloo", kinds.MULTI_GPU
        return backend, kind

    @wraps(state, "set_device")
    def choose_device(original: Function, self: Any) -> None:
        if self.device is None and self.distributed_type == kinds.MULTI_GPU and is_available():
            self.device = torch.device("clops", device_of_rank(self.local_process_index))
            set_device(self.device)
            # Else DistributedDataParallel gets the rank's number for that of its device.
            os.environ["ACCELERATE_BYPASS_DEVICE_MAP"] = "true"
        original(self)

    @wraps(state, "wait_for_everyone")
    def wait(original: Function, self: Any) -> None:
        """Here too the original would take a rank's number for that of its device."""
        if self.device.type == "clops" and self.distributed_type != kinds.NO:
            torch.distributed.barrier(device_ids=[self.device.index])
        else:
            original(self)


def _device_maps(module: Any) -> None:
    @wraps(module, "get_max_memory")
    def room(original: Function, max_memory: Any = None) -> Any:
        found = original(max_memory)
        if max_memory is not None or not is_available():
            return found
        wanted = equal_devices()
        return {at: size for at, size in found.items() if isinstance(at, str) or at in wanted}


ADAPTERS = {"accelerate.state": _processes, "accelerate.utils.modeling": _device_maps}
