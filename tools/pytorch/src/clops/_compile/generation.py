"""Has transformers compile a model that generates with a static cache, as it does on CUDA.

It does so only for the devices on a list of its own, unless its settings say otherwise.
"""

import copy
import sys
from importlib.machinery import ModuleSpec, PathFinder
from typing import Any

MODULE = "transformers.generation.utils"


def _admit_device(module: Any) -> None:
    criteria = getattr(module.GenerationMixin, "_valid_auto_compile_criteria", None)
    if not criteria:
        return

    def on_any_device(model: Any, arguments: dict[str, Any], settings: Any) -> Any:
        is_static = any(
            getattr(value, "is_compileable", False) and type(value) is not module.DynamicCache
            for value in arguments.values()
        )
        if model.device.type == "clops" and is_static:
            settings = copy.copy(settings)
            default = sys.modules["transformers"].CompileConfig()
            settings.compile_config = copy.copy(settings.compile_config or default)
            settings.compile_config._compile_all_devices = True
        return criteria(model, arguments, settings)

    module.GenerationMixin._valid_auto_compile_criteria = on_any_device


class _AfterImport:
    def find_spec(self, name: str, path: Any, target: Any = None) -> ModuleSpec | None:
        spec: Any = PathFinder.find_spec(name, path) if name == MODULE else None
        if spec:
            execute = spec.loader.exec_module

            def execute_and_admit(module: Any) -> None:
                execute(module)
                _admit_device(module)

            spec.loader.exec_module = execute_and_admit
        return spec  # type: ignore[no-any-return]


def register() -> None:
    if MODULE in sys.modules:
        _admit_device(sys.modules[MODULE])
    else:
        sys.meta_path.insert(0, _AfterImport())
