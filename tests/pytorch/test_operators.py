"""How overloads reach the library, and what happens when none does."""

import warnings

import pytest
import torch
from torch.nn import functional
from torch.testing import assert_close

import clops

CALLS = {
    "scalar": lambda x: x.sub(2, alpha=3),
    "number first": lambda x: torch.div(2, x),
    "number in a half": lambda x: x.half() * 1e-3,
    "CPU number": lambda x: x.long() * torch.tensor(1.5, dtype=torch.float16),
    "in place": lambda x: x.exp_(),
    "in place with a cast": lambda x: x.half().sub_(x),
    "in place on its own input": lambda x: x.cumsum_(1),
    "out": lambda x: torch.sin(x, out=torch.empty_like(x).T.contiguous().T),
    "out resized": lambda x: torch.mm(x, x.T, out=x.new_empty(0)),
    "out cast": lambda x: torch.eq(x, 2, out=torch.empty_like(x)),
    "out gives the dtype": lambda x: torch.sum(x, 0, out=x.new_empty(3).long()),
    "two outs": lambda x: torch.max(x, 1, out=(x.new_empty(0), x.new_empty(0).long()))[1],
    "CPU indices": lambda x: x[:, torch.tensor([2, 0])],
    "factory": lambda x: torch.arange(1, 2, 0.25, device=x.device, dtype=torch.float16),
    "decomposition": functional.softplus,
    "decomposed factory": lambda x: torch.linspace(0, 1, 5, device=x.device),
    "decomposition with out": lambda x: torch.ops.aten.smooth_l1_loss_backward(x, x, -x, 0, 5.0),
    "synonym": lambda x: x.mv(x[0]),
    "mixed list": lambda x: torch._foreach_mul([x.T[::2], x.long()], 2)[1],
}


@pytest.mark.parametrize("call", CALLS.values(), ids=CALLS)
def test_overloads(call):
    host = torch.arange(1.0, 7).reshape(2, 3)
    ours = call(host.to("clops"))
    assert ours.is_clops
    assert_close(ours.cpu(), call(host))


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda x: x + x[:2], "do not broadcast"),
        (lambda x: x + torch.ones(3), "same device"),
        (lambda x: torch.ones(3).sub_(x), "same device"),
        (lambda x: x.long().sub_(x), "can't be cast"),
        (lambda x: x[:1].sub_(x), "shape"),
    ],
)
def test_a_wrong_call_names_the_cause(call, message):
    ours = torch.ones(3, device="clops")
    with pytest.raises(RuntimeError, match=message):
        call(ours)
    assert ours.tolist() == [1, 1, 1]


def test_autograd_notices_a_change_through_a_list():
    x = torch.ones(2, device="clops", requires_grad=True)
    loss = (x * x).sum()
    torch._foreach_mul_([x.detach()], 2)
    with pytest.raises(RuntimeError, match="modified by an inplace operation"):
        loss.backward()


def test_a_bad_index_surfaces_once_and_the_device_lives_on():
    ours = torch.ones(3, device="clops")
    ours[torch.tensor([5], device="clops")]
    with pytest.raises(IndexError):
        clops.synchronize()
    assert ours.sum().item() == 3


@pytest.mark.parametrize(
    ("call", "name"),
    [
        (torch.linalg.cholesky, "aten.linalg_cholesky_ex"),
        (lambda x: x.digamma(), "aten.digamma"),  # Its decomposition ends in itself.
        (lambda x: x.cfloat() * 1j, "aten.mul.Tensor"),
    ],
)
def test_a_fallback_is_refused_or_warns_once(call, name):
    host = torch.tensor([[2.0, 1], [1, 2]])
    with pytest.raises(NotImplementedError, match=name):
        call(host.to("clops"))
    clops.set_strict(False)
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        results = [call(host.to("clops")) for _ in range(2)]
    assert sum(name in str(warning.message) for warning in caught) == 1
    assert results[1].is_clops
    assert_close(results[1].cpu(), call(host))


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16], ids=str)
def test_autocast_follows_cuda(dtype):
    x = torch.ones(4, 4, device="clops", requires_grad=True)
    with torch.autocast("clops", dtype):
        product = x @ x
        assert product.dtype == product.relu().dtype == dtype
        assert product.softmax(0).dtype == product.exp().dtype == torch.float32
        assert product.sum(dtype=dtype).dtype == dtype
        assert torch.dot(product[0], x[0]).dtype == torch.float32
        product.sum().backward()
    assert_close(x.grad.cpu(), torch.full([4, 4], 8.0))


def test_half_attention_multiplies_in_half(tmp_path):
    host = torch.randn(1, 2, 8, 16).half()
    ours = host.to("clops")
    with clops.record(tmp_path / "trace"):
        result = functional.scaled_dot_product_attention(ours, ours, ours, is_causal=True)
    assert "aten.bmm" in (tmp_path / "trace").read_text()
    assert "16], f32" not in (tmp_path / "trace").read_text()
    assert not torch.backends.cuda.fp16_bf16_reduction_math_sdp_allowed()
    wanted = functional.scaled_dot_product_attention(host, host, host, is_causal=True)
    assert_close(result.cpu(), wanted, atol=5e-3, rtol=5e-3)


@pytest.mark.parametrize("kind", ["LSTM", "GRU", "LSTMCell", "GRUCell"])
def test_recurrent_layers(kind):
    layer, x = getattr(torch.nn, kind)(4, 4), torch.randn(3, 4)
    wanted = layer(x)[0]
    assert_close(layer.to("clops")(x.to("clops"))[0].cpu(), wanted)


@torch.inference_mode()
def test_transformer_layers_infer_on_the_device():
    layer, x = torch.nn.TransformerEncoderLayer(4, 2, 8, batch_first=True), torch.randn(1, 3, 4)
    wanted = layer.eval()(x)
    assert_close(layer.to("clops")(x.to("clops")).cpu(), wanted)


@pytest.mark.parametrize("kind", [torch.optim.Adam, torch.optim.AdamW])
def test_fused_optimisers_unscale_and_skip_overflows(kind):
    def train(device):
        weight = torch.ones(3, device=device, requires_grad=True)
        optimiser = kind([weight], lr=0.1, weight_decay=0.5, fused=True)
        scaler = torch.amp.GradScaler(device)
        for factor in (1, torch.inf, -3):
            optimiser.zero_grad()
            scaler.scale((weight * factor).sum()).backward()
            scaler.step(optimiser)
            scaler.update()
        return weight.cpu()

    assert_close(train("clops"), train("cpu"))
