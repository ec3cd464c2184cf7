"""Batch norm in a training graph, stated so that the partitioner saves little for its backward."""

import operator
from typing import Any

import torch
from torch.fx import Graph, Node, map_arg

aten = torch.ops.aten

COPIES = (aten.clone.default, aten.detach.default, aten.alias.default)


def _call(graph: Graph, op: Any, *args: Any, **kwargs: Any) -> Node:
    node = graph.call_function(op, args, kwargs)
    node.meta["val"] = op(*map_arg(args, lambda x: x.meta["val"]), **kwargs)
    return node


def _is_needed_later(node: Node) -> bool:
    """By a gradient. An in-place activation gives that a copy."""
    return any(
        "_backward" in str(user.target) or (user.target in COPIES and _is_needed_later(user))
        for user in node.users
    )


def _spell_out_result(graph: Graph, norm: Node) -> None:
    """Where an activation's gradient needs it, it is then computed again from the saved input."""
    parts = {user.args[1]: user for user in norm.users if user.target is operator.getitem}
    if not {0, 1, 2} <= parts.keys() or not _is_needed_later(parts[0]):
        return
    x, weight, bias = norm.args[:3]
    rank, dtype = x.meta["val"].dim(), x.meta["val"].dtype
    steps = [(aten.sub, parts[1]), (aten.mul, parts[2]), (aten.mul, weight), (aten.add, bias)]
    with graph.inserting_before(max(parts.values()).next), x.meta["val"].fake_mode:
        for op, by_channel in steps:
            if by_channel:
                shaped = _call(graph, aten.view.default, by_channel, [-1] + [1] * (rank - 2))
                x = _call(graph, op.Tensor, x, shaped)
        if x.meta["val"].dtype != dtype:
            x = _call(graph, aten._to_copy.default, x, dtype=dtype)
    parts[0].replace_all_uses_with(x)


def restate(graph: Graph) -> None:
    for node in list(graph.nodes):
        if node.target is aten._native_batch_norm_legit_functional.default and node.args[5]:
            _spell_out_result(graph, node)
        elif node.target is aten.native_batch_norm_backward.default and node.args[7]:
            # Training reads no running statistics, and if they are not saved they change in place.
            node.args = (*node.args[:3], None, None, *node.args[5:])
