"""Recurrent layers and their cells."""

import pytest
import torch
from torch import nn
from torch.nn.utils.rnn import pack_sequence
from torch.utils._pytree import tree_leaves

import clops


@pytest.mark.parametrize("kind", [nn.LSTMCell, nn.GRUCell])
def test_recurrent_cells(kind, like_the_cpu):
    like_the_cpu(lambda device: kind(4, 4).to(device)(torch.randn(3, 4).to(device)))
    x = torch.ones(3, 4, device="clops")
    with pytest.raises(RuntimeError, match="batch size"):
        kind(4, 4).to("clops")(x, (x, x[:1]) if kind is nn.LSTMCell else x[:1])


RECURRENT = {
    "LSTM": lambda **options: nn.LSTM(4, 4, **options),
    "projected LSTM": lambda **options: nn.LSTM(4, 4, proj_size=3, **options),
    "GRU": lambda **options: nn.GRU(4, 4, bias=False, batch_first=True, **options),
    "RNN": lambda **options: nn.RNN(4, 4, **options),
}


@pytest.mark.parametrize("packed", [False, True], ids=["padded", "packed"])
@pytest.mark.parametrize(("dropout", "training"), [(0.5, False), (1, True)])
@pytest.mark.parametrize("make", RECURRENT.values(), ids=RECURRENT)
def test_recurrent_layers(make, dropout, training, packed, like_the_cpu):
    def run(device):
        layer = make(num_layers=3, bidirectional=True, dropout=dropout).train(training).to(device)
        x = torch.randn(3, 2, 4).to(device).requires_grad_()
        output, state = layer(pack_sequence([x[:2, 1], x[:, 0]], False) if packed else x)
        output = output.data if packed else output
        loss = output.sum() + sum(it.square().sum() for it in tree_leaves(state))
        return output, state, torch.autograd.grad(loss, [x, *layer.parameters()])

    like_the_cpu(run)


@pytest.mark.parametrize("kind", [nn.LSTM, nn.GRU])
def test_recurrent_dropout_is_drawn_anew_between_the_layers(kind):
    layer, x = kind(4, 16, 2, dropout=0.5).to("clops"), torch.ones(3, 2, 4, device="clops")
    outputs = [layer(x)[0], layer(x)[0], layer.eval()(x)[0]]
    assert len({str(output.tolist()) for output in outputs}) == 3
    assert outputs[0].all()  # None follows the last layer.


@pytest.mark.parametrize("kind", [nn.LSTM, nn.GRU, nn.RNN])
def test_a_layer_is_one_call_each_way(kind, operators_of):
    layer, x = kind(4, 4).to("clops"), torch.ones(3, 2, 4, device="clops")
    state = clops.get_rng_state()
    called = operators_of(lambda: layer(x)[0].backward(x))
    assert called - {"fill_"} == {"_cudnn_rnn", "_cudnn_rnn_backward"}
    with torch.inference_mode():
        assert operators_of(lambda: layer(x)) - {"fill_"} == {"_cudnn_rnn"}
    assert torch.equal(clops.get_rng_state(), state)


def test_a_frozen_layer_gives_gradients_to_its_state(like_the_cpu):
    def run(device):
        layer = nn.RNN(4, 4, nonlinearity="relu").requires_grad_(False).to(device)
        hx = torch.randn(1, 4).to(device).requires_grad_()
        return torch.autograd.grad(layer(torch.randn(3, 4).to(device), hx)[1].sum(), hx)

    like_the_cpu(run)


def test_autocast_narrows_a_layer_but_not_its_gradients():
    layer, x = nn.LSTM(4, 4, 2), torch.randn(3, 2, 4)
    wanted = torch.autograd.grad(layer(x)[0].sum(), [*layer.parameters()])
    with torch.autocast("clops", torch.bfloat16):
        output, state = layer.to("clops")(x.to("clops"))
    assert {it.dtype for it in (output, *state)} == {torch.bfloat16}
    found = torch.autograd.grad(output.sum(), [*layer.parameters()])
    torch.testing.assert_close(found, wanted, check_device=False, rtol=2e-2, atol=1e-2)


def test_without_cudnn_a_layer_has_a_second_derivative(like_the_cpu):
    def run(device):
        layer, x = nn.GRU(4, 4).to(device), torch.randn(3, 2, 4).to(device).requires_grad_()
        with torch.backends.cudnn.flags(enabled=False):
            (slope,) = torch.autograd.grad(layer(x)[0].sum(), x, create_graph=True)
        return torch.autograd.grad(slope.square().sum(), x)

    like_the_cpu(run)


def test_an_empty_batch(like_the_cpu):
    like_the_cpu(lambda device: nn.LSTM(4, 4).to(device)(torch.ones(3, 0, 4, device=device)))
