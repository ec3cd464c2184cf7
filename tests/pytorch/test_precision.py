"""The dtypes that operators compute in, and the digits that they keep."""

import operator

import pytest
import torch
from torch.nn import functional
from torch.testing import assert_close

import clops

EXACTLY = {"rtol": 0, "atol": 0}


def test_half_attention_survives_large_scores():
    query = torch.full([1, 1, 4, 64], 92.0, dtype=torch.half, device="clops")
    assert torch.equal(functional.scaled_dot_product_attention(query, query, query), query)
    assert torch.equal(functional.scaled_dot_product_attention(query, -query, query), query)


def test_half_attention_keeps_the_digits_of_its_scores(like_the_cpu):
    def attend(device):
        x = (torch.randn(1, 2, 8, 16) + 8).half().to(device)
        return functional.scaled_dot_product_attention(x, x, x - 8, is_causal=True)

    like_the_cpu(attend, atol=2e-3, rtol=2e-3)


def test_quotients_and_roots_are_rounded_correctly():
    x = torch.arange(1.0, 1001, device="clops")
    assert (x / x.clone() == 1).all()
    assert torch.equal((x * x).sqrt(), x)


# None of these numbers fits f16.
WITH_A_CPU_NUMBER = {
    "x * n": (1e-3, 1e5, operator.mul),
    "n * x": (1e-3, 1e5, lambda x, n: n * x),
    "x *= n": (1e3, 1e-8, operator.imul),
    "x / n": (1e3, 1e5, operator.truediv),
    "n / x": (1e3, 1e5, lambda x, n: n / x),
    "x + n": (-6e4, 7e4, operator.add),
    "n - x": (6e4, 7e4, lambda x, n: n - x),
    "Python's n * x": (1e-3, 1e5, lambda x, n: torch.mul(n.item(), x)),
    "out": (1e-3, 1e5, lambda x, n: torch.mul(n, x, out=x)),
    "addcmul": (1e-3, 1e5, lambda x, n: x.addcmul(x, n)),
    "lerp": (1e-3, 1e5, lambda x, n: x.lerp(x * 2, n)),
}


def test_a_python_number_is_not_rounded_to_a_single_half():
    half = torch.tensor(1e-3).half()
    assert torch.mul(1e5, half.to("clops")).cpu().equal((half.float() * 1e5).half())


@pytest.mark.parametrize(("x", "n", "call"), WITH_A_CPU_NUMBER.values(), ids=WITH_A_CPU_NUMBER)
def test_a_cpu_number_is_not_rounded_to_half(x, n, call):
    half, number = torch.tensor([x, x]).half(), torch.tensor(n)
    wanted = call(half.double(), number).half()
    assert_close(call(half.to("clops"), number).cpu(), wanted, rtol=1e-3, atol=0)


@pytest.mark.parametrize("shape", [[], [2]], ids=str)
@pytest.mark.parametrize("dtype", [torch.bool, torch.int32, torch.half], ids=str)
def test_a_cpu_number_has_its_say_in_the_dtype(dtype, shape, like_the_cpu):
    def multiply(device):
        x = torch.ones(shape, dtype=dtype, device=device)
        numbers = [torch.tensor(3, dtype=it) for it in (torch.int16, torch.half, torch.float)]
        return [(x * number, number * x, torch.mul(3, x)) for number in numbers]

    like_the_cpu(multiply, **EXACTLY)


@pytest.mark.parametrize("dtype", [torch.float64, torch.bfloat16], ids=str)
def test_integers_promote_to_the_default_dtype(dtype, like_the_cpu):
    def promote(device):
        x = torch.tensor([16777217, 4], device=device)
        floats = [x / 1, x / x.flip(0), x * 1.0, torch.div(4, x), x[1:].sqrt(), x.clamp(max=1e9)]
        comparisons = [x > 16777216.5, x == 16777216.0, torch.where(x > 4, x, 0.5)]
        unchanged = [x + 1, x.masked_fill(x > 4, 1.5), x.sum(), x.sum(dtype=torch.float32)]
        return floats, comparisons, unchanged, x.float() / 2

    if dtype == torch.float64 and not clops.get_device_properties().has_fp64:
        pytest.skip("the device lacks f64")
    torch.set_default_dtype(dtype)
    try:
        like_the_cpu(promote, rtol=1e-15, atol=0)
    finally:
        torch.set_default_dtype(torch.float32)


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


def test_autocast_bans_what_cuda_bans():
    logits = torch.tensor([10.0], device="clops").half()
    target = torch.zeros_like(logits)
    with torch.autocast("clops"):
        with pytest.raises(RuntimeError, match="unsafe to autocast"):
            functional.binary_cross_entropy(logits.sigmoid(), target)
        loss = functional.binary_cross_entropy_with_logits(logits, target)
    assert loss.item() == pytest.approx(10, abs=1e-3)
