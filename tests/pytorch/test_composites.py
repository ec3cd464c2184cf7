"""Operators that PyTorch makes of several, and the device runs as one."""

import pytest
import torch
from torch import nn
from torch.nn import functional
from torch.utils.flop_counter import FlopCounterMode


def operands(device):
    return [torch.randn(shape).to(device) for shape in ([3, 2, 4], [5, 4], [5])]


@pytest.mark.parametrize("mode", [torch.no_grad, torch.inference_mode])
def test_linear_without_gradients_is_one_call(mode, like_the_cpu, operators_of):
    x, weight, bias = (it.requires_grad_() for it in operands("clops"))
    with mode():
        like_the_cpu(lambda device: functional.linear(*operands(device)))
        assert operators_of(lambda: functional.linear(x.transpose(0, 1), weight, bias)) == {
            "linear"
        }


def test_whatever_watches_linear_still_sees_its_product(like_the_cpu):
    def run(device):
        x, weight, bias = operands(device)
        with FlopCounterMode(display=False) as counter:
            functional.linear(x, weight, bias)
        negated = functional.linear(torch._neg_view(x), weight)
        mapped = torch.vmap(lambda row: functional.linear(row, weight, bias))(x)
        _, slope = torch.func.jvp(lambda it: functional.linear(it, weight), (x,), (x,))
        (gradient,) = torch.autograd.grad(
            functional.linear(x, weight, bias.requires_grad_()).sum(), bias
        )
        return counter.get_total_flops(), negated, mapped, slope, gradient

    like_the_cpu(run)


def test_a_wrong_linear_is_refused():
    x, weight, _ = operands("clops")
    with pytest.raises(RuntimeError, match="cannot be multiplied"):
        functional.linear(x, weight.T)
    with pytest.raises(RuntimeError, match="same device"):
        functional.linear(x, weight.cpu())


@pytest.mark.parametrize("function", [torch.softmax, torch.log_softmax])
def test_softmax_widens_without_a_copy(function, like_the_cpu, operators_of):
    def run(device):
        x = torch.randn(2, 4).half().to(device).requires_grad_()
        result = function(x, 1, torch.float32)
        return result, torch.autograd.grad(result, x, result.detach())

    like_the_cpu(run)
    assert "copy_" not in operators_of(lambda: run("clops"))


def test_weight_norm_trains_on_the_device(like_the_cpu):
    def run(device):
        layer = nn.utils.parametrizations.weight_norm(nn.Conv1d(2, 3, 4), dim=2).to(device)
        weight, leaves = layer.weight, [*layer.parametrizations.parameters()]
        return weight, torch.autograd.grad(weight, leaves, torch.randn(3, 2, 4).to(device))

    like_the_cpu(run)
