"""Gives attention back what models spell out only while they are traced.

There they cannot look at a tensor, so they pass a causal mask in full, and then repeat grouped keys
and values. The library would read every element of both.
"""

import functools
from typing import Any

import torch
from torch.fx import Graph, Node, map_arg
from torch.fx.experimental.symbolic_shapes import statically_known_true, sym_eq
from torch.fx.node import map_aggregate
from torch.utils._python_dispatch import _disable_current_modes

aten = torch.ops.aten

FORWARD = aten._scaled_dot_product_efficient_attention.default
_BACKWARD = aten._scaled_dot_product_efficient_attention_backward.default

_library = torch.library.Library("clops", "FRAGMENT")
_library.define("attention_backward(" + str(_BACKWARD._schema).partition("(")[2])
_library.impl("attention_backward", _BACKWARD, "PrivateUse1")
BACKWARD = torch.ops.clops.attention_backward.default
DECOMPOSITIONS = {_BACKWARD: BACKWARD}


def _traced_gradients(grad: torch.Tensor, *args: Any, **kwargs: Any) -> tuple[Any, ...]:
    """PyTorch 2.10 would give the gradients of grouped keys and values the heads of the queries."""
    *_, grad_bias = _BACKWARD(grad, *args, **kwargs)
    return *(x.new_empty(x.transpose(1, 2).shape).transpose(1, 2) for x in args[:3]), grad_bias


torch.library.register_fake(BACKWARD, _traced_gradients, lib=_library)


def _constants(graph: Graph) -> set[Node]:
    """The calls whose results depend on no input."""
    found: set[Node] = set()
    for node in graph.nodes:
        if (
            getattr(node.target, "namespace", None) == "aten"
            and torch.Tag.nondeterministic_seeded not in node.target.tags
            and found.issuperset(node.all_input_nodes)
        ):
            found.add(node)
    return found


def drop_plain_masks(graph: Graph) -> None:
    """Replaces a constant mask that hides nothing, or just what `is_causal` hides."""

    @functools.cache
    def value(node: Node) -> Any:
        args, kwargs = map_aggregate(
            map_arg((node.args, node.kwargs), value),
            lambda x: torch.device("cpu") if isinstance(x, torch.device) else x,
        )
        return node.target(*args, **kwargs)

    @functools.cache
    def is_causal(mask: Node) -> bool | None:
        """None if it is neither."""
        given = value(mask)
        given = given[tuple(slice(None if stride else 1) for stride in given.stride()[:2])]
        seen = given if given.dtype == torch.bool else given == 0
        if given.dtype != torch.bool and not (seen | given.isneginf()).all():
            return None
        if seen.all():
            return False
        return torch.equal(seen, torch.ones_like(seen).tril_()) or None

    constants = _constants(graph)
    for op in (FORWARD, BACKWARD):
        names = [argument.name for argument in op._schema.arguments]
        for node in graph.find_nodes(op="call_function", target=op):
            given = dict(zip(names, node.args, strict=False)) | node.kwargs
            if given["attn_bias"] not in constants:
                continue
            with _disable_current_modes(), torch._C._DisableAutocast():
                causal = is_causal(given["attn_bias"])
            if causal is not None:
                given |= {"attn_bias": None, "is_causal": causal or given.get("is_causal", False)}
                node.args = tuple(given.pop(name) for name in names[: len(node.args)])
                node.kwargs = given
    value.cache_clear()


def _unrepeated(node: Node) -> Node:
    """The x of x[:, :, None].expand(batch, groups, n, length, size).flatten(1, 2), or the node."""
    source = node
    for step in (aten._unsafe_view.default, aten.clone.default, aten.expand.default):
        if source.target is not step:
            return node
        source = source.args[0]
    while source.target is aten.slice.Tensor and _has_shape(
        source, source.args[0].meta["val"].shape
    ):
        source = source.args[0]
    if source.target is not aten.unsqueeze.default or source.args[1] != 2:
        return node
    source, repeated = source.args[0], node.args[0].meta["val"].shape
    is_repeat = len(repeated) == 5 and _has_shape(source, (*repeated[:2], *repeated[3:]))
    merged = (repeated[0], repeated[1] * repeated[2], *repeated[3:])
    return source if is_repeat and _has_shape(node, merged) else node


def _has_shape(node: Node, shape: Any) -> bool:
    return bool(statically_known_true(sym_eq(tuple(node.meta["val"].shape), tuple(shape))))


def share_grouped_heads(graph: Graph) -> None:
    """For inference, where no gradient has the shape of the repeated heads."""
    for node in graph.find_nodes(op="call_function", target=FORWARD):
        key, value = map(_unrepeated, node.args[1:3])
        if _has_shape(key, (*value.meta["val"].shape[:3], key.meta["val"].shape[3])):
            node.args = (node.args[0], key, value, *node.args[3:])
