"""Optimisers with fused=True."""

import functools

import pytest
import torch
from torch import optim
from torch.testing import assert_close

FUSED = {
    "Adam": functools.partial(optim.Adam, amsgrad=True),
    "AdamW": optim.AdamW,
    "SGD": functools.partial(optim.SGD, maximize=True),
    "dampened SGD": functools.partial(optim.SGD, momentum=0.9, dampening=0.5),
    "Nesterov's SGD": functools.partial(optim.SGD, momentum=0.9, nesterov=True),
}
each_optimiser = pytest.mark.parametrize("make", FUSED.values(), ids=FUSED)


@each_optimiser
def test_they_unscale_and_skip_overflows(make, like_the_cpu):
    def train(device):
        weight = torch.ones(3, device=device, requires_grad=True)
        optimiser = make([weight], lr=0.1, weight_decay=0.5, fused=True)
        scaler = torch.amp.GradScaler(device)
        for factor in (1, torch.inf, -3):
            optimiser.zero_grad()
            scaler.scale((weight * factor).sum()).backward()
            scaler.step(optimiser)
            scaler.update()
        return weight, weight.grad

    like_the_cpu(train)


@each_optimiser
def test_they_compute_in_f32(make):
    """In f16, eps and the square of a small gradient would vanish."""

    def step(device, dtype):
        weights = [torch.ones(2, dtype=dtype, device=device) for _ in range(3)]
        gradients = torch.tensor([[1e-3, 1e-4], [0, 1], [-2, 100]]).half().to(device, dtype)
        for weight, gradient in zip(weights, gradients, strict=True):
            weight.grad = gradient.clone()
        make(weights, lr=torch.tensor(0.01), fused=True).step()
        assert torch.equal(torch.stack([weight.grad for weight in weights]), gradients)
        return torch.stack(weights).half().cpu()

    assert_close(step("clops", torch.half), step("cpu", torch.float), rtol=0, atol=0)


@each_optimiser
@pytest.mark.parametrize(
    "rate",
    [lambda: 0.5, lambda: torch.tensor([0.5]).double(), lambda: torch.tensor(0.5).to("clops")],
    ids=["number", "CPU tensor", "tensor"],
)
def test_a_step_is_one_call(make, rate, operators_of):
    ours, theirs = (torch.ones(3, device=device) for device in ("clops", "cpu"))
    ours.grad, theirs.grad = ours * 2, theirs * 2
    optimisers = make([ours], lr=rate(), fused=True), make([theirs], lr=0.5)
    for optimiser in optimisers:
        optimiser.step()
    (called,) = operators_of(optimisers[0].step) - {"_foreach_add_"}  # That counts the steps.
    assert called.startswith("_fused_")
    optimisers[1].step()
    assert_close(ours.cpu(), theirs)


def test_momentum_starts_from_nothing_after_a_first_step_that_overflows():
    weight = torch.ones(3, device="clops", requires_grad=True)
    optimiser = optim.SGD([weight], lr=0.5, momentum=0.9, fused=True)
    scaler = torch.amp.GradScaler("clops")
    for factor in (torch.inf, 1):
        optimiser.zero_grad()
        scaler.scale((weight * factor).sum()).backward()
        stale = [torch.full_like(weight, 7) for _ in range(64)]  # The momentum reuses one.
        del stale
        scaler.step(optimiser)
        scaler.update()
    assert weight.tolist() == [0.5] * 3
