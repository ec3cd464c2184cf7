"""PyTorch's own lists of devices: for several ranks, `DataParallel`, a profiler and a loss."""

import warnings
from typing import Any
from unittest import mock

import torch
from torch.distributed.utils import _to_kwargs

from .common import Function, replace, wraps


def _process_groups(module: Any) -> None:
    backends = module.Backend
    backends.backend_capability[backends.GLOO].append("clops")
    backends.default_device_backend_map["clops"] = backends.GLOO

    @wraps(module.BackendConfig, "__init__")
    def configure(original: Function, self: Any, backend: Any) -> None:
        """Otherwise the import would break programs that name no backend and use the CPU."""
        original(self, backend)
        if backend == backends.UNDEFINED and "clops" in self.device_backend_map:
            self.device_backend_map.setdefault("cpu", backends.GLOO)


def _data_parallel(library: Any) -> None:
    """PyTorch can spread a batch only over CUDA's devices, so one of ours takes it all."""

    @wraps(library.DataParallel, "__init__")
    def construct(
        original: Function, self: Any, module: Any, device_ids: Any = None, *rest: Any, **named: Any
    ) -> None:
        kind = torch._utils._get_available_device_type()
        if any(x.device.type == "clops" for x in (*module.parameters(), *module.buffers())):
            kind = "clops"  # Where there is CUDA, PyTorch would move the model there.
        if kind == "clops":
            if device_ids and len(device_ids) > 1:
                warnings.warn(
                    "DataParallel uses only the first of these clops devices. "
                    "To use all, choose DistributedDataParallel.",
                    stacklevel=3,
                )
            device_ids = [device_ids[0] if device_ids else 0]
        with mock.patch.object(library, "_get_available_device_type", lambda: kind):
            original(self, module, device_ids, *rest, **named)

    @wraps(library.DataParallel, "scatter")
    def scatter(original: Function, self: Any, inputs: Any, kwargs: Any, device_ids: Any) -> Any:
        if self.src_device_obj.type != "clops":
            return original(self, inputs, kwargs, device_ids)
        return _to_kwargs(inputs, kwargs, self.src_device_obj, False)


def _checkpoints(module: Any) -> None:
    @wraps(module._OverlappingCpuLoader, "__init__")
    def construct(
        original: Function, self: Any, resolve_fun: Function, *rest: Any, **named: Any
    ) -> None:
        """It downloads from one kind of device only, and that is CUDA wherever CUDA works."""

        def resolve(item: Any) -> Any:
            tensor = resolve_fun(item)
            is_passed_over = tensor.device.type == "clops" and self.device_type != "clops"
            return tensor.cpu() if is_passed_over else tensor

        original(self, resolve, *rest, **named)


def _profiler(module: Any) -> None:
    @wraps(module.profile, "__init__")
    def construct(original: Function, *arguments: Any, **options: Any) -> None:
        """Kernels are shown only through Kineto."""
        if options.get("use_device") == "clops":
            options["use_kineto"] = True
        original(*arguments, **options)


def _chunked_loss(module: Any) -> None:
    original = module.LinearCrossEntropyOptions._resolve_auto_acc_dtype

    def accumulating_dtype(dtype: torch.dtype, device: torch.device | None) -> Any:
        """On a device that it does not know, PyTorch would keep the logits in 16 bits."""
        return original(dtype, torch.device("cpu") if device and device.type == "clops" else device)

    replace(
        module.LinearCrossEntropyOptions,
        "_resolve_auto_acc_dtype",
        staticmethod(accumulating_dtype),
    )


ADAPTERS = {
    "torch.autograd.profiler": _profiler,
    "torch.distributed.checkpoint.filesystem": _checkpoints,
    "torch.distributed.distributed_c10d": _process_groups,
    "torch.nn.modules.linear_cross_entropy_options": _chunked_loss,
    "torch.nn.parallel.data_parallel": _data_parallel,
}
