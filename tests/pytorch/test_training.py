"""Twenty steps of training follow the CPU's loss curve."""

import copy

import pytest
import torch
from torch import nn
from torch.nn import functional
from torch.testing import assert_close

STEPS, WORDS, WIDTH, LENGTH = 20, 32, 32, 16


class Residual(nn.Module):
    def __init__(self, inputs, outputs, stride):
        super().__init__()
        self.main = nn.Sequential(
            *(nn.Conv2d(inputs, outputs, 3, stride, 1, bias=False), nn.BatchNorm2d(outputs)),
            nn.ReLU(inplace=True),
            *(nn.Conv2d(outputs, outputs, 3, 1, 1, bias=False), nn.BatchNorm2d(outputs)),
        )
        self.shortcut = nn.Identity() if stride == 1 else nn.Conv2d(inputs, outputs, 1, stride)

    def forward(self, x):
        return (self.main(x) + self.shortcut(x)).relu()


class Gpt(nn.Module):
    def __init__(self):
        super().__init__()
        self.words, self.places = nn.Embedding(WORDS, WIDTH), nn.Embedding(LENGTH, WIDTH)
        options = {"dropout": 0, "activation": "gelu", "batch_first": True, "norm_first": True}
        self.blocks = nn.ModuleList(
            nn.TransformerEncoderLayer(WIDTH, 4, 4 * WIDTH, **options) for _ in range(2)
        )
        self.head = nn.Sequential(nn.LayerNorm(WIDTH), nn.Linear(WIDTH, WORDS))

    def forward(self, tokens):
        x = self.words(tokens) + self.places(torch.arange(LENGTH, device=tokens.device))
        mask = nn.Transformer.generate_square_subsequent_mask(LENGTH, tokens.device)
        for block in self.blocks:
            x = block(x, mask, is_causal=True)
        return self.head(x).flatten(0, 1)


def resnet():
    model = nn.Sequential(
        *(nn.Conv2d(3, 8, 7, 2, 3), nn.BatchNorm2d(8), nn.ReLU(), nn.MaxPool2d(3, 2, 1)),
        *(Residual(8, 8, 1), Residual(8, 16, 2)),
        *(nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(16, 10)),
    )
    batch = torch.randn(16, 3, 32, 32), torch.randint(10, [16])
    return model, batch, lambda parameters: torch.optim.SGD(parameters, 0.03, momentum=0.9)


def gpt():
    text = torch.randint(WORDS, [8, LENGTH + 1])
    batch = text[:, :-1], text[:, 1:].flatten()
    return Gpt(), batch, lambda parameters: torch.optim.AdamW(parameters, 3e-3)


def loss_curve(model, batch, make_optimiser, device, mixed=False, compiled=False):
    model = copy.deepcopy(model).to(device)
    inputs, targets = (tensor.to(device) for tensor in batch)
    optimiser = make_optimiser(model.parameters())
    scaler = torch.amp.GradScaler(device, init_scale=256, enabled=mixed)
    model = torch.compile(model, fullgraph=True) if compiled else model
    losses = []
    for _ in range(STEPS):
        optimiser.zero_grad()
        with torch.autocast(device, torch.float16, enabled=mixed):
            loss = functional.cross_entropy(model(inputs), targets)
        scaler.scale(loss).backward()
        scaler.unscale_(optimiser)
        nn.utils.clip_grad_norm_(model.parameters(), 1.0)
        scaler.step(optimiser)
        scaler.update()
        losses.append(loss.item())
    return torch.tensor(losses)


@pytest.mark.parametrize(("mixed", "tolerance"), [(False, 1e-3), (True, 2e-2)], ids=["f32", "f16"])
@pytest.mark.parametrize("task", [resnet, gpt])
def test_the_loss_follows_the_cpu(task, mixed, tolerance):
    setup = task()
    wanted = loss_curve(*setup, "cpu")
    assert wanted[-1] < 0.8 * wanted[0]
    assert_close(loss_curve(*setup, "clops", mixed), wanted, rtol=tolerance, atol=0)


@pytest.mark.parametrize(("task", "mixed", "tolerance"), [(resnet, False, 1e-3), (gpt, True, 2e-3)])
def test_the_compiled_loss_follows_the_eager_one(task, mixed, tolerance, recordings):
    setup = task()
    wanted = loss_curve(*setup, "clops", mixed)
    assert_close(loss_curve(*setup, "clops", mixed, compiled=True), wanted, rtol=tolerance, atol=0)
    assert len(recordings()) == 2  # The forward and the backward.
