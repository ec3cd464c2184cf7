"""transformers has its own lists of devices for `Trainer`, `pipeline` and `generate`."""

import copy
import functools
import inspect
import sys
from pathlib import Path
from typing import Any

import torch
from torch.utils._pytree import tree_map_only

from .._device import current_device, is_available
from ..random import get_rng_state, set_rng_state
from .common import Function, wraps


def _training_arguments(module: Any) -> None:
    owner = module.TrainingArguments
    set_up = owner._setup_devices.func

    def set_up_ours(self: Any) -> torch.device:
        """Trainer would overrule what accelerate has chosen."""
        device = set_up(self)
        chosen = getattr(self.distributed_state, "device", device)
        if chosen.type != "clops" or self.use_cpu:
            return device
        self._n_gpu = 1
        return torch.device("clops", current_device() if chosen.index is None else chosen.index)

    owner._setup_devices = functools.cached_property(set_up_ours)
    owner._setup_devices.__set_name__(owner, "_setup_devices")
    has_bf16 = module.is_torch_bf16_gpu_available
    module.is_torch_bf16_gpu_available = lambda: is_available() or has_bf16()


def _checkpoints(module: Any) -> None:
    """Without the generator's state, a resumed run would draw other dropout masks."""

    def file_of(trainer: Any, folder: str) -> Path:
        return Path(folder, f"clops_rng_state_{trainer.args.process_index}.pth")

    @wraps(module.Trainer, "_save_rng_state")
    def save(original: Function, self: Any, output_dir: str) -> None:
        original(self, output_dir)
        if self.args.device.type == "clops":
            torch.save(get_rng_state(self.args.device), file_of(self, output_dir))

    @wraps(module.Trainer, "_load_rng_state")
    def load(original: Function, self: Any, checkpoint: str | None) -> None:
        original(self, checkpoint)
        if self.args.device.type == "clops" and checkpoint and file_of(self, checkpoint).exists():
            state = torch.load(file_of(self, checkpoint), weights_only=True)
            set_rng_state(state, self.args.device)


def _pipelines(module: Any) -> None:
    """A device's number, which is 0 unless one is given, means one of ours."""

    @wraps(module.Pipeline, "__init__")
    def construct(original: Function, *arguments: Any, **options: Any) -> None:
        call = inspect.signature(original).bind(*arguments, **options)
        placement = getattr(call.arguments["model"], "hf_device_map", None)
        number = call.arguments.get("device")
        if number is None:
            number = next(iter(placement.values())) if placement else 0
        is_ours = isinstance(number, int) and number >= 0 and is_available()
        if is_ours and not placement:
            call.arguments["device"] = torch.device("clops", number)
        original(*call.args, **call.kwargs)
        if is_ours and placement:  # It refuses to be given a device for such a model.
            call.arguments["self"].device = torch.device("clops", number)


def _deferred_stops(owner: Any) -> None:
    """As on CUDA, `generate` queues the next token before it learns whether the text has ended."""

    @wraps(owner, "is_supported")
    def defers(original: Function, device: torch.device, *arguments: Any, **options: Any) -> Any:
        device = torch.device("cuda") if device.type == "clops" else device
        return original(device, *arguments, **options)

    @wraps(owner, "__init__")
    def construct(
        original: Function, self: Any, input_ids: Any, *rest: Any, **options: Any
    ) -> None:
        original(self, input_ids, *rest, **options)
        if input_ids.device.type == "clops":  # A copy to ordinary memory, or CUDA's, would wait.
            self.slots = tree_map_only(torch.Tensor, lambda x: x.clone().pin_memory(), self.slots)


def _generation(module: Any) -> None:
    """Has it compile a model that generates with a static cache, as it does on CUDA."""
    if hasattr(module, "DeferredStopCheck"):
        _deferred_stops(module.DeferredStopCheck)

    @wraps(module.GenerationMixin, "_valid_auto_compile_criteria")
    def compiles(original: Function, model: Any, arguments: dict[str, Any], settings: Any) -> Any:
        is_static = any(
            getattr(value, "is_compileable", False) and type(value) is not module.DynamicCache
            for value in arguments.values()
        )
        if model.device.type == "clops" and is_static:
            settings = copy.copy(settings)
            default = sys.modules["transformers"].CompileConfig()
            settings.compile_config = copy.copy(settings.compile_config or default)
            settings.compile_config._compile_all_devices = True
        return original(model, arguments, settings)


ADAPTERS = {
    "transformers.generation.utils": _generation,
    "transformers.pipelines.base": _pipelines,
    "transformers.trainer": _checkpoints,
    "transformers.training_args": _training_arguments,
}
