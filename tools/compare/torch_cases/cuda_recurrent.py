"""What cuDNN's recurrent layers compute, by PyTorch's networks on the CPU."""

import torch

from .call import Call

Results = list[torch.Tensor | None]

LSTM = 2  # Its `mode`.


def leaves_of(call: Call) -> list[torch.Tensor]:
    """The input, hx, an LSTM's cx and the weights, in f64."""
    states = [call["hx"], call["cx"]] if call["mode"] == LSTM else [call["hx"]]
    given = [call["input"], *states, *call["weight"]]
    if any(tensor is None or tensor.dtype != given[0].dtype for tensor in given):
        raise RuntimeError("a recurrent layer needs states and weights of the input's dtype")
    sizes = list(call["batch_sizes"])
    if sizes and (sizes != sorted(sizes, reverse=True) or sum(sizes) != len(given[0])):
        raise RuntimeError("batch_sizes does not describe the input")
    if len(call["weight"]) != call["weight_stride0"] * (1 + call["bidirectional"]):
        raise RuntimeError("each direction needs its weights")
    return [tensor.double().clone().requires_grad_() for tensor in given]


def run_network(
    call: Call, leaves: list[torch.Tensor], bidirectional: bool, sizes: list[int]
) -> list[torch.Tensor]:
    """The leaves have their steps first."""
    network = (torch.rnn_relu, torch.rnn_tanh, torch.lstm, torch.gru)[call["mode"]]
    state, weights = (leaves[1:3], leaves[3:]) if call["mode"] == LSTM else (leaves[1], leaves[2:])
    settings = (state, weights, call["weight_stride0"] == 4, 1, 0.0, True, bidirectional)
    if sizes:
        return list(network(leaves[0], torch.tensor(sizes), *settings))
    return list(network(leaves[0], *settings, False))


def retrace(call: Call, leaves: list[torch.Tensor], direction: int) -> list[torch.Tensor]:
    """One direction, where each step's hidden state takes the value that `output` has for it."""
    state_count, kinds = 2 if call["mode"] == LSTM else 1, call["weight_stride0"]
    states = [state[direction, None] for state in leaves[1 : 1 + state_count]]
    weights = leaves[1 + state_count :][direction * kinds :][:kinds]
    given = call["output"].chunk(1 + call["bidirectional"], -1)[direction]
    sizes = list(call["batch_sizes"])
    inputs, outputs = (
        [*(it.split(sizes) if sizes else steps_first(call, it))] for it in (leaves[0], given)
    )
    for step in range(len(inputs))[:: -1 if direction else 1]:
        samples = len(inputs[step])
        before = [state[:, :samples] for state in states]
        _, hidden, *cell = run_network(call, [inputs[step][None], *before, *weights], False, [])
        hidden = hidden - hidden.detach() + outputs[step]
        outputs[step] = hidden[0]
        states = [
            torch.cat([new, old[:, samples:]], 1)
            for new, old in zip([hidden, *cell], states, strict=True)
        ]
    return [torch.cat(outputs) if sizes else steps_first(call, torch.stack(outputs)), *states]


def steps_first(call: Call, sequence: torch.Tensor) -> torch.Tensor:
    return sequence.transpose(0, 1) if call["batch_first"] and sequence.dim() == 3 else sequence


def as_results(call: Call, tensors: list[torch.Tensor]) -> Results:
    """The sequence has its steps first, and cuDNN keeps them outermost in memory."""
    sequence, *others = (t.detach().to(call["input"].dtype).contiguous() for t in tensors)
    return [steps_first(call, sequence), *others]


def forward(call: Call) -> Results:
    """The CPU lacks it. cuDNN's two private buffers are empty in libclops."""
    sequence, *others = leaves_of(call)
    leaves = [steps_first(call, sequence), *others]
    results = run_network(call, leaves, call["bidirectional"], list(call["batch_sizes"]))
    no_cell = [] if call["mode"] == LSTM else [torch.empty(0)]
    buffers = [torch.empty(0, dtype=dtype) for dtype in (torch.uint8, call["input"].dtype)]
    return [*as_results(call, results + no_cell), *buffers]


def backward(call: Call) -> Results:
    """The CPU lacks it. The mask turns off only the gradients of the weights."""
    leaves = leaves_of(call)
    directions = [
        retrace(call, leaves, direction) for direction in range(1 + call["bidirectional"])
    ]
    outputs, *states = zip(*directions, strict=True)
    ends = [torch.cat(outputs, -1), *map(torch.cat, states)]
    results = dict(zip(("grad_output", "grad_hy", "grad_cy"), ends, strict=False))
    given = [name for name in results if call[name] is not None]
    if not given:
        return [None] * (3 + len(call["weight"]))
    if not call["train"]:
        raise RuntimeError("only a training pass has gradients")
    of_input, *others = torch.autograd.grad(
        [results[name] for name in given],
        leaves if call["output_mask"][3] else leaves[: len(ends)],
        [call[name].double() for name in given],
    )
    gradients = as_results(call, [steps_first(call, of_input), *others])
    return gradients if call["mode"] == LSTM else [*gradients[:2], None, *gradients[2:]]
