"""Chooses OpInfo samples, and judges the device's results by the CPU's."""

import fnmatch
import functools
import itertools
import random
import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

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
    randn_like reshape resize_ rms_norm scaled_dot_product_attention select slice softmax split to
    unbind unfold vector_norm view zeros
""".split()  # noqa: SIM905

# Their values are random or undefined, so only shapes and dtypes can be compared.
UNREPEATABLE = """
    alpha_dropout bernoulli cauchy dropout dropout2d dropout3d empty empty_like empty_permuted
    empty_strided exponential feature_alpha_dropout fractional_max_pool2d fractional_max_pool3d
    geometric log_normal multi_head_attention_forward multinomial new_empty new_empty_strided normal
    pca_lowrank rand_like randint randint_like randn randn_like resize_ resize_as_ rrelu svd_lowrank
    uniform
""".split()  # noqa: SIM905

# CUDA gives the statistics of these in f32 and always. The CPU narrows them, or leaves them empty.
NORMALISATIONS = """
    _batch_norm_with_update _native_batch_norm_legit native_batch_norm native_layer_norm
""".split()  # noqa: SIM905

Verdict = tuple[str, str]


class Outcome(NamedTuple):
    results: list[Any]  # Or gradients.
    arguments: list[Any]  # As the call has left them.
    aliases: list[list[int]]  # For each result, the arguments whose memory it shares.


def describe() -> str:
    return f"PyTorch {torch.__version__} on {clops.get_device_name()}"


def is_implemented(info: Any) -> bool:
    name = info.name.rpartition(".")[2]
    return not info.name.startswith(("masked.", "sparse.", "special.", "linalg.norm")) and (
        name in OTHER_NAMES or name in library_names()
    )


@functools.cache
def library_names() -> set[str]:
    packets = {name.removeprefix("aten::").partition(".")[0] for name in clops._bound_overloads}
    return packets | {packet.removesuffix("_") for packet in packets}


def is_decomposed(info: Any) -> bool:
    name = info.name.removeprefix("nn.functional.").replace(".", "_")
    packets = {op.overloadpacket.__name__ for op in clops._decomposed_overloads}
    return name in packets or f"{name}_" in packets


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


def call(info: Any, form: str, device: str, /, *args: Any, **kwargs: Any) -> Any:
    if form == "in place":
        return info.inplace_variant(*args, **kwargs)
    if form == "out":
        wanted = info.op(*args, **kwargs)
        outs = [torch.zeros_like(x) for x in tree_leaves(wanted)]
        info.op(*args, **kwargs, out=outs[0] if torch.is_tensor(wanted) else tuple(outs))
        return wanted if device == "cpu" else outs  # Some CPU kernels mistake the strides of out=.
    return info.op(*args, **kwargs)


def evaluate(
    info: Any, sample: Any, device: str, layout: str, form: str, widen: torch.dtype | None
) -> Outcome:
    """What the sample does, brought to the CPU. The dtype `widen` is replaced by f64."""
    leaves = []

    def prepare(value: Any) -> Any:
        if isinstance(value, str | torch.device) and str(value) == "cpu":
            return device
        if not isinstance(value, torch.Tensor):
            return torch.float64 if widen and value is widen else value
        tensor = value.detach().double() if value.dtype == widen else value
        tensor = moved(scattered(tensor.detach()) if layout == "strided" else tensor, device)
        if value.requires_grad and form == "backward":
            leaves.append(tensor.requires_grad_())
        return tensor

    first, args, kwargs = tree_map(prepare, (sample.input, sample.args, sample.kwargs))
    results = call(info, form, device, first, *args, **kwargs)
    if form == "backward":
        outputs = tree_leaves(sample.output_process_fn_grad(results))
        outputs = [output for output in outputs if getattr(output, "requires_grad", False)]
        generator = torch.Generator().manual_seed(0)
        # Eighths are exact in every dtype.
        seeds = [torch.randint(-8, 9, out.shape, generator=generator) / 8 for out in outputs]
        seeds = [
            seed.to(out.dtype).to(out.device) for seed, out in zip(seeds, outputs, strict=True)
        ]
        results = torch.autograd.grad(outputs, leaves, seeds, allow_unused=True)
    found = [torch.as_tensor(result) for result in tree_leaves(results) if result is not None]
    given = [x for x in tree_leaves((first, args, kwargs)) if torch.is_tensor(x)]
    aliases = [[i for i, x in enumerate(given) if torch._C._is_alias_of(x, y)] for y in found]
    return Outcome([x.detach().cpu() for x in found], [x.detach().cpu() for x in given], aliases)


def difference(ours: Any, cpu: Any, exact: Any, tolerance: float) -> str:
    """Each element must be near the CPU's, or near the f64 result by the CPU's own standard."""
    if ours.is_complex():
        ours, cpu, exact = (torch.view_as_real(x.resolve_conj()) for x in (ours, cpu, exact))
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


def compare(info: Any, sample: Any, ours: Outcome, cpu: Outcome, exact: Outcome) -> str:
    """The first difference, if there is one."""
    if info.name in NORMALISATIONS and len(cpu.results) >= 3:
        ours.results[1:] = [
            x.to(like.dtype) if like.numel() else like
            for x, like in zip(ours.results[1:], cpu.results[1:], strict=True)
        ]
    found, wanted = ([(x.dtype, list(x.shape)) for x in it.results] for it in (ours, cpu))
    if found != wanted:
        return f"the results are {found}, and not {wanted}"
    if any(set(x) - set(y) for x, y in zip(ours.aliases, cpu.aliases, strict=True)):
        return f"the results share memory with the arguments {ours.aliases}, not {cpu.aliases}"
    if is_unrepeatable(info, sample):
        return ""
    tolerance = max((TOLERANCES.get(x.dtype, 0) for x in cpu.arguments), default=0)
    for kind in ("results", "arguments"):
        tensors = zip(*(getattr(it, kind) for it in (ours, cpu, exact)), strict=True)
        for index, (x, y, z) in enumerate(tensors):
            if reason := difference(x, y, z, tolerance):
                return f"{kind[:-1]} {index}: {reason}"
    return ""


def judge(info: Any, sample: Any, dtype: torch.dtype, layout: str, form: str) -> Verdict:
    def run(device: str, widen: Any = None, way: str = form, strict: bool = True) -> Any:
        clops.set_strict(strict)
        try:
            return evaluate(info, sample, device, layout, way, widen)
        except Exception as error:  # Any of them is a verdict.
            return error

    def shapes(outcome: Outcome) -> list[Any]:
        return [x.shape for x in outcome.results]

    def narrowed(tensors: list[Any]) -> list[Any]:
        return [x.to(dtype) if x.dtype == torch.float64 else x for x in tensors]

    cpu = run("cpu")
    exact = run("cpu", dtype) if dtype.is_floating_point else cpu
    if isinstance(cpu, Exception):  # The CPU lacks some f16 and bf16 kernels that CUDA has.
        if isinstance(exact, Exception) or dtype.itemsize != 2:
            return "skip", str(cpu)
        cpu = Outcome(narrowed(exact.results), narrowed(exact.arguments), exact.aliases)
    if isinstance(exact, Exception) or shapes(exact) != shapes(cpu):
        exact = cpu
    ours = run("clops")
    lacking = re.match(r"clops: (\S+) would run on the CPU", str(ours))
    # Where the library has the forward, it must serve the sample in every form.
    if lacking and (not is_implemented(info) or "lacks it" in str(run("clops", way="forward"))):
        ours = run("clops", strict=False)
    if isinstance(ours, Exception):
        return "fail", f"{type(ours).__name__}: {str(ours).partition(chr(10))[0]}"
    if reason := compare(info, sample, ours, cpu, exact):
        return "fail", reason
    return ("lack", lacking[1]) if lacking else ("pass", "")


def forms_of(info: Any, dtype: torch.dtype) -> list[str]:
    has_backward = info.supports_autograd and dtype in info.supported_backward_dtypes("cuda")
    offered = {"backward": has_backward, "in place": info.inplace_variant, "out": info.supports_out}
    return ["forward", *(form for form, is_offered in offered.items() if is_offered)]


def trials(
    globs: Sequence[str],
    dtype_names: Sequence[str],
    share: float = 1,
    least: int = 0,
    everything: bool = False,
) -> Iterator[tuple[tuple[str, str, int, str, str], Callable[[], Verdict]]]:
    """A share of the samples, for the dtypes and forms that PyTorch supports on CUDA."""
    for info, dtype_name in itertools.product(op_db, dtype_names):
        dtype, name = getattr(torch, dtype_name), info.full_name
        is_served = everything or is_implemented(info) or is_decomposed(info)
        if not is_served or dtype not in info.supported_dtypes("cuda"):
            continue
        if not any(fnmatch.fnmatchcase(name, glob) for glob in globs):
            continue
        forms = forms_of(info, dtype)
        chooser = random.Random(f"{name} {dtype_name}")
        torch.manual_seed(0)
        samples = list(info.sample_inputs("cpu", dtype, requires_grad="backward" in forms))
        choices = list(itertools.product(range(len(samples)), ["given", "strided"]))
        for form in forms:
            count = max(least, sum(chooser.random() < share for _ in choices))
            for number, layout in sorted(chooser.sample(choices, min(count, len(choices)))):
                trial = functools.partial(judge, info, samples[number], dtype, layout, form)
                yield (name, dtype_name, number, layout, form), trial
