"""Moving modules between devices, and the layers that PyTorch treats specially."""

import pytest
import torch
from torch import nn
from torch.testing import assert_close


def test_tied_weights_stay_tied():
    model = nn.Sequential(nn.Embedding(5, 3), nn.Linear(3, 5, bias=False))
    weight = model[1].weight = model[0].weight
    for device in ("clops", "cpu"):
        model.to(device)
        assert model[0].weight is model[1].weight is weight
        assert weight.device.type == device


def test_an_optimiser_made_before_the_move_trains(like_the_cpu):
    def train(device):
        model = nn.Linear(4, 1)
        optimiser = torch.optim.SGD(model.parameters(), 0.1)
        x = torch.randn(8, 4).to(device)
        for _ in range(3):
            model.cpu().to(device)  # As when saving a checkpoint.
            optimiser.zero_grad()
            model(x).square().mean().backward()
            optimiser.step()
        return model.weight

    like_the_cpu(train)


def test_hooks_and_gradients_move_along():
    model = nn.Linear(2, 1, bias=False)
    model.weight.register_hook(lambda gradient: gradient * 10)
    model(torch.ones(2)).backward()
    model.to("clops")(torch.ones(2, device="clops")).backward()
    assert model.weight.grad.tolist() == [[20, 20]]


def test_a_lazy_module_takes_shape_on_the_device():
    model = nn.LazyLinear(2).to("clops")
    assert model(torch.ones(3, device="clops")).shape == (2,)
    assert model.weight.is_clops
    assert model.weight.shape == (2, 3)


def test_only_dense_data_can_be_swapped():
    ours = torch.ones(2, device="clops")
    for other in (torch.ones(2, device="meta"), torch.ones(2).to_sparse()):
        with pytest.raises(RuntimeError, match="incompatible tensor type"):
            ours.data = other
    with torch.inference_mode():
        assert torch._has_compatible_shallow_copy_type(torch.ones(1), ours + 1)


def test_a_bag_of_embeddings_without_gradients(like_the_cpu):
    def run(device):
        layer = nn.EmbeddingBag(5, 3).requires_grad_(False).to(device)
        return layer(torch.tensor([[0, 4], [2, 2]], device=device))

    like_the_cpu(run)


def test_batch_norm_as_exported_models_call_it(like_the_cpu):
    def run(device):
        x, gradient = torch.randn(2, 4, 2).to(device)
        weight, bias, *statistics = (it.to(device) for it in torch.rand(4, 2))
        leaves = [it.requires_grad_() for it in (x, weight, bias)]
        y = torch.ops.aten._batch_norm_with_update(*leaves, *statistics, 0.5, 1e-5)[0]
        return y, statistics, torch.autograd.grad(y, leaves, gradient)

    like_the_cpu(run)


@pytest.mark.parametrize("layer", [nn.Upsample(4, mode="linear"), nn.ReplicationPad1d(0)], ids=str)
def test_a_layer_that_changes_nothing_still_copies(layer):
    x = torch.ones(1, 1, 4, device="clops", requires_grad=True)
    layer(x).mul_(2).sum().backward()
    assert (x.tolist(), x.grad.tolist()) == ([[[1] * 4]], [[[2] * 4]])


@pytest.mark.parametrize(
    ("mode", "rank"), [("linear", 3), ("nearest-exact", 4), ("bicubic", 4), ("trilinear", 5)]
)
def test_resizing_has_a_gradient_on_the_device(mode, rank, like_the_cpu):
    def run(device):
        x = torch.randn([2] * rank).to(device).requires_grad_()
        return torch.autograd.grad(nn.Upsample(3, mode=mode)(x).square().sum(), x)

    like_the_cpu(run)


@pytest.mark.parametrize("options", [{}, {"elementwise_affine": False, "eps": 0.5}], ids=str)
def test_rms_norm_is_one_call_each_way(options, like_the_cpu, operators_of):
    def run(device):
        layer = nn.RMSNorm([2, 4], **options).to(device)
        x, gradient = torch.randn(2, 3, 2, 4).to(device)
        y = layer(x.requires_grad_())
        return y, torch.autograd.grad(y, [x, *layer.parameters()], gradient)

    like_the_cpu(run)
    assert operators_of(lambda: run("clops")) == {"_fused_rms_norm", "_fused_rms_norm_backward"}


def test_rms_norm_has_a_second_derivative(like_the_cpu):
    def run(device):
        x = torch.randn(3, 4).to(device).requires_grad_()
        (first,) = torch.autograd.grad(torch.rms_norm(x, [4])[0, 0], x, create_graph=True)
        return torch.autograd.grad(first.square().sum(), x)

    like_the_cpu(run)


def test_weight_norm_of_a_vector(like_the_cpu):
    def run(device):
        layer = nn.Linear(2, 3).to(device)
        return nn.utils.parametrizations.weight_norm(layer, "bias").bias

    like_the_cpu(run)


@torch.inference_mode()
def test_transformer_layers_infer_on_the_device():
    layer, x = nn.TransformerEncoderLayer(4, 2, 8, batch_first=True), torch.randn(1, 3, 4)
    wanted = layer.eval()(x)
    assert_close(layer.to("clops")(x.to("clops")).cpu(), wanted)


def test_the_process_ends_after_autograd_has_freed_its_objects(python):
    """PyTorch 2.16 hands the context variables to the device's thread, which may free them last."""
    program = """
import contextvars, time, torch, clops
class Slow:
    def __del__(self):
        for _ in range(100):
            time.sleep(0.005)
        print("freed")
def train():
    contextvars.ContextVar("slow").set(Slow())
    torch.ones(2, device="clops", requires_grad=True).sum().backward()
contextvars.Context().run(train)
"""
    done = python(program)
    assert (done.stdout, done.returncode) == ("freed\n", 0), done.stderr


def test_a_backward_pass_may_come_before_the_import(python):
    program = """
import torch
torch.ones(1, requires_grad=True).sum().backward()
import clops
x = torch.ones(2, device="clops", requires_grad=True)
(x * 3).sum().backward()
print(x.grad.tolist())
"""
    done = python(program)
    assert (done.stdout, done.returncode) == ("[3.0, 3.0]\n", 0), done.stderr
