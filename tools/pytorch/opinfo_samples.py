"""Chooses OpInfo samples, and judges the device's results by the CPU's."""

import fnmatch
import functools
import itertools
import random
import re
import warnings
from collections.abc import Callable, Iterator, Sequence
from typing import Any

import torch
from torch.testing._internal.common_methods_invocations import op_db
from torch.utils._pytree import tree_leaves, tree_map

import clops

# Both relative and absolute.
TOLERANCES = {torch.float32: 1e-4, torch.float16: 2e-3, torch.bfloat16: 1.6e-2}

# OpInfos that reach the library's operators, or the package's own, under another name.
OTHER_NAMES = """
    __getitem__ __radd__ __rdiv__ __rmul__ __rpow__ __rsub__ adaptive_avg_pool2d argsort as_strided
    batch_norm clone contiguous conv1d conv2d conv3d conv_transpose1d conv_transpose2d
    conv_transpose3d cross_entropy dropout embedding_bag empty_like expand float full full_like
    grid_sample group_norm half instance_norm interpolate item layer_norm linear log_softmax long
    matmul max_pool2d new_full new_ones new_zeros nll_loss ones pad rand_like randint randn
    randn_like reshape resize_ scaled_dot_product_attention select slice softmax split to unbind
    unfold vector_norm view zeros
""".split()  # noqa: SIM905

# Their values are random or undefined, so only shapes and dtypes can be compared.
UNREPEATABLE = """
    bernoulli dropout empty_like exponential multinomial new_empty new_empty_strided normal
    rand_like randint randn randn_like resize_ uniform
""".split()  # noqa: SIM905

# CUDA gives the statistics of these in f32 and always. The CPU narrows them, or leaves them empty.
NORMALISATIONS = ("native_layer_norm", "native_batch_norm", "_native_batch_norm_legit")

Verdict = tuple[str, str]


def is_implemented(info: Any) -> bool:
    name = info.name.rpartition(".")[2]
    return not info.name.startswith(("masked.", "sparse.", "special.", "linalg.norm")) and (
        name in OTHER_NAMES or name in library_names()
    )


@functools.cache
def library_names() -> set[str]:
    packets = {name.removeprefix("aten::").partition(".")[0] for name in clops._bound_overloads}
    return packets | {packet.removesuffix("_") for packet in packets}


def scattered(tensor: Any) -> Any:
    """The same values, at an offset, with gaps, and with the order of dimensions reversed."""
    room = tensor.new_zeros([*reversed(tensor.shape), 2])[..., 1]
    return room.permute([*reversed(range(tensor.dim()))]).copy_(tensor)


def moved(value: Any, device: str) -> Any:
    """A copy of the whole storage keeps the sample's own strides and offset."""
    if not isinstance(value, torch.Tensor):
        return value
    storage = value.untyped_storage()
    flat = value.detach().as_strided([storage.nbytes() // value.itemsize], [1], 0)
    return flat.to(device, copy=True).as_strided(
        value.shape, value.stride(), value.storage_offset()
    )


def evaluate(
    info: Any, sample: Any, device: str, layout: str, direction: str, widen: torch.dtype | None
) -> list[Any]:
    """The sample's results or gradients, on the CPU. The dtype `widen` is replaced by f64."""
    leaves = []

    def prepare(value: Any) -> Any:
        if isinstance(value, str | torch.device) and str(value) == "cpu":
            return device
        if not isinstance(value, torch.Tensor):
            return torch.float64 if widen and value is widen else value
        tensor = value.detach().double() if value.dtype == widen else value
        tensor = moved(scattered(tensor.detach()) if layout == "strided" else tensor, device)
        if value.requires_grad and direction == "backward":
            leaves.append(tensor.requires_grad_())
        return tensor

    first, args, kwargs = tree_map(prepare, (sample.input, sample.args, sample.kwargs))
    results = info.op(first, *args, **kwargs)
    if direction == "backward":
        outputs = tree_leaves(sample.output_process_fn_grad(results))
        outputs = [output for output in outputs if getattr(output, "requires_grad", False)]
        generator = torch.Generator().manual_seed(0)
        # Eighths are exact in every dtype.
        seeds = [torch.randint(-8, 9, out.shape, generator=generator) / 8 for out in outputs]
        seeds = [
            seed.to(out.dtype).to(out.device) for seed, out in zip(seeds, outputs, strict=True)
        ]
        results = torch.autograd.grad(outputs, leaves, seeds, allow_unused=True)
    found = [result for result in tree_leaves(results) if result is not None]
    return [torch.as_tensor(result).detach().cpu() for result in found]


def difference(ours: Any, cpu: Any, exact: Any, tolerance: float) -> str:
    """Each element must be near the CPU's, or near the f64 result by the CPU's own standard."""
    if not ours.is_floating_point():
        right = (ours == cpu) | (ours == exact)
    else:
        tolerance = max(tolerance, TOLERANCES.get(ours.dtype, 1e-7))
        ours, cpu, exact = ours.double(), cpu.double(), exact.double()
        errors = (cpu - exact).abs().nan_to_num(0, 0)
        slack = 2 * errors.max().item() if errors.numel() else 0
        right = ours.isclose(cpu, tolerance, tolerance, equal_nan=True)
        right |= ours.isclose(exact, tolerance, tolerance + slack, equal_nan=True)
    if right.all():
        return ""
    wrong = ~right
    return (
        f"{wrong.sum()} of {wrong.numel()} elements differ: "
        f"{ours[wrong][0].item():g} should be {cpu[wrong][0].item():g}"
    )


def is_unrepeatable(info: Any, sample: Any) -> bool:
    return info.name.rpartition(".")[2] in UNREPEATABLE or sample.kwargs.get("dropout_p", 0) > 0


def judge(info: Any, sample: Any, dtype: torch.dtype, layout: str, direction: str) -> Verdict:
    def run(device: str, widen: Any = None, way: str = direction) -> list[Any] | Exception:
        try:
            return evaluate(info, sample, device, layout, way, widen)
        except Exception as error:  # Any of them is a verdict.
            return error

    cpu = run("cpu")
    exact = run("cpu", dtype) if dtype.is_floating_point else cpu
    if isinstance(cpu, Exception):  # The CPU lacks some f16 and bf16 kernels that CUDA has.
        if isinstance(exact, Exception):
            return "skip", str(cpu)
        cpu = [result.to(dtype) if result.dtype == torch.float64 else result for result in exact]
    if isinstance(exact, Exception) or [x.shape for x in exact] != [x.shape for x in cpu]:
        exact = cpu
    ours = run("clops")
    if isinstance(ours, Exception):
        forward = ours if direction == "forward" else run("clops", way="forward")
        if lacking := re.match(r"clops: (\S+) .*: libclops lacks it", str(forward)):
            return "lack", lacking[1]
        return "fail", f"{type(ours).__name__}: {str(ours).partition(chr(10))[0]}"
    if info.name in NORMALISATIONS and direction == "forward":
        ours[1:] = [
            x.to(like.dtype) if like.numel() else like
            for x, like in zip(ours[1:], cpu[1:], strict=True)
        ]
    found, wanted = ([(x.dtype, list(x.shape)) for x in results] for results in (ours, cpu))
    if found != wanted:
        return "fail", f"the results are {found}, and not {wanted}"
    if not is_unrepeatable(info, sample):
        for index, results in enumerate(zip(ours, cpu, exact, strict=True)):
            if reason := difference(*results, TOLERANCES.get(dtype, 0)):
                return "fail", f"result {index}: {reason}"
    return "pass", ""


def trials(
    globs: Sequence[str], dtype_names: Sequence[str], share: float
) -> Iterator[tuple[tuple[str, str, int, str, str], Callable[[], Verdict]]]:
    """Each sample, for the dtypes and directions that PyTorch supports on CUDA."""
    clops.set_strict()
    warnings.simplefilter("ignore")
    print(f"PyTorch {torch.__version__} on {clops.get_device_name()}", flush=True)
    for info, dtype_name in itertools.product(filter(is_implemented, op_db), dtype_names):
        dtype, name = getattr(torch, dtype_name), info.full_name
        if dtype not in info.supported_dtypes("cuda"):
            continue
        if not any(fnmatch.fnmatchcase(name, glob) for glob in globs):
            continue
        has_backward = info.supports_autograd and dtype in info.supported_backward_dtypes("cuda")
        directions = ["forward", "backward"] if has_backward else ["forward"]
        chooser = random.Random(f"{name} {dtype_name}")
        torch.manual_seed(0)
        samples = list(info.sample_inputs("cpu", dtype, requires_grad=has_backward))
        for (number, sample), layout, direction in itertools.product(
            enumerate(samples), ["given", "strided"], directions
        ):
            if chooser.random() < share:
                trial = functools.partial(judge, info, sample, dtype, layout, direction)
                yield (name, dtype_name, number, layout, direction), trial
