"""Runs a traced graph: as the library's graphs where it can, and call by call between them."""

import itertools
import logging
import operator
import threading
from collections.abc import Callable, Sequence
from typing import Any

import torch
from torch.fx import Graph, GraphModule, Node, map_arg
from torch.utils._pytree import tree_leaves

from .layouts import is_library_call, may_be_copied

MOST_GRAPHS = 32  # Of one segment, for different shapes and numbers.
MOST_SIGHTINGS = 1024

log = logging.getLogger("clops.compile")

Values = dict[Node, Any]
Step = Callable[[Values], None]


def _tensors(*nodes: Node) -> list[torch.Tensor]:
    values = tree_leaves([node.meta.get("val") for node in nodes])
    return [value for value in values if isinstance(value, torch.Tensor)]


def _recording_device(node: Node, current: torch.device | None) -> torch.device | None:
    """Whose graph can hold the call, as far as the trace tells. Sizes go with the current one."""
    if node.target is operator.getitem:
        return current
    if not is_library_call(node) or node.kwargs.get("generator") is not None:
        return None
    results, operands = _tensors(node), _tensors(*node.all_input_nodes)
    if results and results[0].device.type != "clops":
        return None
    devices = {x.device for x in results + operands if x.dim() > 0 or x.device.type == "clops"}
    if not devices:
        return current
    return devices.pop() if len(devices) == 1 and next(iter(devices)).type == "clops" else None


def _in_running_order(graph: Graph) -> list[Node]:
    """What cannot be recorded goes first if it can, so that it divides no graph."""
    early, late = dict[Node, None](), list[Node]()
    for node in graph.nodes:
        if node.op != "call_function" or node.target is operator.getitem:
            continue
        schema = getattr(node.target, "_schema", None)
        is_pure = is_library_call(node) and not (
            schema and (schema.is_mutable or torch.Tag.nondeterministic_seeded in node.target.tags)
        )
        is_ready = all(x in early or x.op != "call_function" for x in node.all_input_nodes)
        calls = [node]
        for call in calls:  # A tuple is taken apart at once.
            calls += [user for user in call.users if user.target is operator.getitem]
        if is_pure and is_ready and not _recording_device(node, None):
            early.update(dict.fromkeys(calls))
        else:
            late += calls
    return [*early, *late]


class Call:
    """One node, run as it stands."""

    def __init__(self, node: Node) -> None:
        self.node = node
        self.last_uses: list[Node] = []

    def __call__(self, values: Values) -> None:
        node = self.node
        args, kwargs = map_arg((node.args, node.kwargs), values.__getitem__)
        values[node] = node.target(*args, **kwargs)
        for used in self.last_uses:
            del values[used]


def _steps(calls: Sequence[Call], refused: frozenset[Any]) -> list[Step]:
    devices: list[torch.device | None] = [None]
    for node in (call.node for call in calls):
        devices.append(None if node.target in refused else _recording_device(node, devices[-1]))
    steps: list[Step] = []
    for device, pairs in itertools.groupby(zip(devices[1:], calls, strict=True), lambda x: x[0]):
        group = [call for _, call in pairs]
        steps += [Segment(group, device, refused)] if device else group
    return steps


def _is_on_device(value: Any) -> bool:
    return isinstance(value, torch.Tensor) and value.device.type == "clops"


class Recording:
    """A graph of the library, with the numbers that are fixed in it and those that it gives."""

    def __init__(self, numbers: str, graph: Any, results: Values) -> None:
        self.numbers, self.bind, self.replay = numbers, graph.bind, graph.replay
        self.outputs = [node for node, value in results.items() if _is_on_device(value)]
        self.fixed = {node: value for node, value in results.items() if not _is_on_device(value)}
        graph.end([results[node] for node in self.outputs])


class Segment:
    """Calls in a row on one device, with a recording for each layout of their inputs."""

    def __init__(self, calls: list[Call], device: torch.device, refused: frozenset[Any]) -> None:
        self.calls, self.device, self.refused = calls, device, refused
        made = {call.node: None for call in calls}
        ended = {node for call in calls for node in call.last_uses}
        self.inputs = list({x: None for n in made for x in n.all_input_nodes if x not in made})
        self.outputs = [node for node in made if node not in ended]
        self.last_uses = [node for node in self.inputs if node in ended]
        self.kinds: tuple[list[Node], list[Node]] | None = None  # Inputs on the device, and others.
        self.recordings: list[Recording] = []  # The latest in use comes first.
        self.copyable = list(filter(may_be_copied, self.inputs))
        self.offsets: dict[Node, int] = {}
        self.moving: list[
            Node
        ] = []  # Inputs such as data[i : i + n], which a graph gets a copy of.
        self.sightings: dict[int, None] = {}
        self.parts: Sequence[Step] | None = None  # In its place, if it cannot be recorded whole.
        self.lock = threading.Lock()

    def __call__(self, values: Values) -> None:
        with self.lock:
            recording = None if self.parts else self._bound_recording(values)
        if not recording:
            for step in self.parts or self.calls:
                step(values)
            return
        for node in self.last_uses:
            del values[node]
        values.update(zip(recording.outputs, recording.replay(), strict=True))
        values.update(recording.fixed)

    def _bound_recording(self, values: Values) -> Recording | None:
        if not self.kinds:
            self.kinds = (
                [node for node in self.inputs if _is_on_device(values[node])],
                [node for node in self.inputs if not _is_on_device(values[node])],
            )
        values.update({node: values[node].clone() for node in self.moving})
        tensors, others = ([values[node] for node in nodes] for nodes in self.kinds)
        numbers = repr([x.item() if isinstance(x, torch.Tensor) else x for x in others])
        for place, known in enumerate(self.recordings):
            if known.numbers == numbers and known.bind(tensors):
                self.recordings.insert(0, self.recordings.pop(place))
                return known
        if self._finds_moving(values):
            return self._bound_recording(values)
        if self.recordings and not self._has_seen(numbers, tensors):
            return None
        recording = self._record(numbers, tensors, {node: values[node] for node in self.inputs})
        if not recording or not recording.bind(tensors):
            return None
        self.recordings = [recording, *self.recordings[: MOST_GRAPHS - 1]]
        return recording

    def _finds_moving(self, values: Values) -> bool:
        count = len(self.moving)
        for node in self.copyable:
            if _is_on_device(values[node]) and node not in self.moving:
                offset = values[node].storage_offset()
                self.moving += [node] if self.offsets.setdefault(node, offset) != offset else []
        return len(self.moving) > count

    def _has_seen(self, numbers: str, tensors: list[torch.Tensor]) -> bool:
        """Shapes and numbers that never come again are not worth a recording."""
        key = hash((numbers, *((x.shape, x.stride(), x.storage_offset()) for x in tensors)))
        if key in self.sightings:
            del self.sightings[key]
            return True
        self.sightings[key] = None
        if len(self.sightings) > MOST_SIGHTINGS:
            del self.sightings[next(iter(self.sightings))]
        return False

    def _record(
        self, numbers: str, tensors: list[torch.Tensor], values: Values
    ) -> Recording | None:
        """After a failure nothing has run. A call that is wrong will fail again, by itself."""
        graph = culprit = None
        try:
            graph = torch.classes.clops.Graph(tensors, self.device.index)
            for culprit in self.calls:
                culprit(values)
            culprit = None
            recording = Recording(numbers, graph, {node: values[node] for node in self.outputs})
        except BaseException as error:
            if graph is not None:
                graph.abandon()
            if not isinstance(error, RuntimeError) or isinstance(error, torch.OutOfMemoryError):
                raise
            if culprit:
                log.info("%s runs between graphs: %s", culprit.node.target, error)
                self.parts = _steps(self.calls, self.refused | {culprit.node.target})
            else:
                log.warning("%d calls run without a graph: %s", len(self.calls), error)
                self.parts = self.calls
            return None
        if log.isEnabledFor(logging.INFO):
            log.info("%d calls became:\n%s", len(self.calls), graph.listing())
        if log.isEnabledFor(logging.DEBUG):
            log.debug("%s", "\n".join(dict.fromkeys(graph.sources())))
        return recording


class Program:
    """What AOTAutograd calls. It empties the list of arguments, so that they can be freed early."""

    def __init__(self, module: GraphModule, graph: Graph) -> None:
        self._boxed_call = True  # Wrappers copy only the attributes of an instance.
        self.inputs = graph.find_nodes(op="placeholder")
        self.constants = {
            node: operator.attrgetter(node.target)(module)
            for node in graph.find_nodes(op="get_attr")
        }
        self.outputs = list(graph.output_node().args[0])
        calls = [Call(node) for node in _in_running_order(graph)]
        needed = set(graph.output_node().all_input_nodes)
        for call in reversed(calls):
            call.last_uses = [x for x in (*call.node.all_input_nodes, call.node) if x not in needed]
            needed.update(call.last_uses)
        self.steps = _steps(calls, frozenset())

    def __call__(self, args: list[Any]) -> list[Any]:
        values = dict(zip(self.inputs, args, strict=True))
        values.update(self.constants)
        args.clear()
        with torch.no_grad(), torch._C._DisableAutocast():  # The trace holds what they did.
            for step in self.steps:
                step(values)
        return [values[x] if isinstance(x, Node) else x for x in self.outputs]
