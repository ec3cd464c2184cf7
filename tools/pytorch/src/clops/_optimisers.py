"""The fused optimisers, as PyTorch's unfused ones. Like CUDA's, they compute in at least f32."""

from collections.abc import Callable, Iterator
from typing import Any

import torch
from torch.optim.adagrad import adagrad
from torch.optim.adam import adam
from torch.optim.sgd import sgd

Tensors = list[torch.Tensor]

# The f32 copies of a model in f16 or bf16 are made for about this many parameters at a time.
BATCH_ELEMENTS = 1 << 26


def _is_narrow(tensor: torch.Tensor) -> bool:
    return bool(tensor.dtype.itemsize < 4)


def _batches(lists: tuple[Tensors, ...]) -> Iterator[slice]:
    first = elements = 0
    for end, parameter in enumerate(lists[0], 1):
        elements += parameter.numel() * _is_narrow(parameter)
        if elements >= BATCH_ELEMENTS or end == len(lists[0]):
            yield slice(first, end)
            first, elements = end, 0


def _in_f32(
    lists: tuple[Tensors, ...], grad_scale: torch.Tensor | None
) -> Iterator[tuple[slice, list[Tensors]]]:
    """Gives batches of the parameters, the unscaled gradients and the state, and stores them."""
    for batch in _batches(lists):
        stored = [tensors[batch] for tensors in lists]
        wide = [[x.float() if _is_narrow(x) else x for x in tensors] for tensors in stored]
        if grad_scale is not None:
            torch._foreach_mul_(wide[1], grad_scale.reciprocal().reshape([]))
        yield batch, wide
        for targets, results in zip(stored, wide, strict=True):
            if targets is not stored[1] or grad_scale is not None:
                for target, result in zip(targets, results, strict=True):
                    if target is not result:
                        target.copy_(result)


def _counting(step: Callable[..., None], **fixed: Any) -> Callable[..., None]:
    """An unfused optimiser counts the step itself, and wants the counts on the CPU."""

    def fused(
        *lists: Tensors,
        lr: Any,
        grad_scale: torch.Tensor | None = None,
        found_inf: torch.Tensor | None = None,
        **options: Any,
    ) -> None:
        if not lists[0] or found_inf:
            return
        counts = list(torch.stack(lists[-1]).cpu() - 1)
        for batch, wide in _in_f32(lists[:-1], grad_scale):
            step(*wide, counts[batch], foreach=True, lr=float(lr), **fixed, **options)

    return fused


def _fused_sgd(
    *lists: Tensors,
    lr: Any,
    is_first_step: bool,
    grad_scale: torch.Tensor | None = None,
    found_inf: torch.Tensor | None = None,
    **options: Any,
) -> None:
    if is_first_step:  # The momenta are new memory, and the next step reads them even after a skip.
        for momentum in lists[2]:
            momentum.zero_()
        options["dampening"] = 0
    if found_inf:
        return
    for _, (parameters, gradients, momenta) in _in_f32(lists, grad_scale):
        # Nesterov's unfused step overwrites the gradients.
        given = [x.clone() for x in gradients] if options["nesterov"] else gradients
        sgd(parameters, given, momenta, foreach=True, lr=float(lr), **options)


FUSED: dict[str, Callable[..., None]] = {
    "_fused_adagrad_": _counting(adagrad),
    "_fused_adam_": _counting(adam),
    "_fused_adamw_": _counting(adam, decoupled_weight_decay=True),
    "_fused_sgd_": _fused_sgd,
}
