"""How scaled_dot_product_attention reaches the library, and when it does not."""

import pytest
import torch
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.nn.functional import scaled_dot_product_attention as attention
from torch.testing import assert_close

import clops

FUSED = "_scaled_dot_product_efficient_attention"

# The leading sizes of the query, the key and the value, the mask's shape, and options.
SHAPES = {
    "matrices": ([], [], [], [5, 7], {}),
    "no batch": ([2], [2], [2], None, {"is_causal": True}),
    "no batch, one head of keys": ([2], [1], [1], [2, 1, 7], {}),
    "padding": ([2, 4], [2, 4], [2, 4], [2, 1, 1, 7], {"scale": 0.5}),
    "grouped heads": ([2, 4], [2, 2], [2, 2], [4, 5, 7], {"enable_gqa": True}),
    "one head of keys": ([2, 4], [2, 1], [4], None, {}),
    "one query for all": ([], [2, 4], [1, 4], [2, 1, 5, 7], {}),
    "two batches": ([2, 3, 2], [2, 3, 1], [3, 1], [5, 7], {}),
    "a mask that cannot merge": ([2, 3, 2], [2, 3, 2], [2, 3, 2], [2, 1, 1, 5, 7], {}),
}


def operands(shapes, device, is_boolean):
    query, key, value, mask, _ = shapes
    sizes = [[*query, 5, 8], [*key, 7, 8], [*value, 7, 4], *([mask] if mask else [])]
    tensors = [torch.randn(size).to(device).requires_grad_() for size in sizes]
    return [*tensors[:3], tensors[3] > -0.5] if mask and is_boolean else tensors


@pytest.mark.parametrize("is_boolean", [False, True], ids=["additive", "boolean"])
@pytest.mark.parametrize("shapes", SHAPES.values(), ids=SHAPES)
def test_results_and_gradients(shapes, is_boolean, like_the_cpu):
    def attend(device):
        given = operands(shapes, device, is_boolean)
        result = attention(*given, **shapes[-1])
        assert result.dim() == 4 or result.is_contiguous()
        leaves = [x for x in given if x.requires_grad]
        return result, torch.autograd.grad(result, leaves, torch.randn(result.shape).to(device))

    like_the_cpu(attend, rtol=1e-4, atol=1e-5)


@pytest.mark.parametrize("dtype", [torch.float16, torch.bfloat16], ids=str)
def test_gradients_in_narrow_dtypes(dtype):
    def gradients(device, computed):
        *given, gradient = (x.to(device, computed).requires_grad_() for x in tensors)
        return torch.autograd.grad(attention(*given, is_causal=True), given, gradient)

    tensors, tolerance = torch.randn(4, 1, 2, 5, 8).to(dtype), 2 * torch.finfo(dtype).eps
    found = [x.cpu().double() for x in gradients("clops", dtype)]
    assert_close(found, gradients("cpu", torch.float64), rtol=tolerance, atol=tolerance)


@pytest.mark.parametrize("shapes", SHAPES.values(), ids=SHAPES)
def test_it_reaches_the_library_in_inference_too(shapes, operators_of):
    given = operands(shapes, "clops", True)
    with torch.inference_mode():
        called = operators_of(lambda: attention(*given, **shapes[-1]))
    assert called - {"copy_", "stack"} == {FUSED}


@pytest.mark.parametrize("batch", [[2], [2, 2]], ids=str)
def test_neither_scores_nor_a_mask_nor_grouped_heads_take_memory(batch, baseline):
    def peak(keys):
        query = torch.ones([*batch, 4, 128, 8], device="clops")
        key = torch.ones([*batch, 1, keys, 8], device="clops")
        mask = torch.ones([2, *[1] * len(batch), 128, keys], dtype=torch.bool, device="clops")
        before = baseline()
        attention(query, key, key, mask, enable_gqa=True)
        return clops.max_memory_allocated() - before, key.nbytes

    # Fewer keys would be split into a growing number of parts, until a large GPU is full.
    (small, _), (large, key_bytes) = peak(16384), peak(32768)
    assert large - small < key_bytes / 2


def test_autocast_narrows_it(operators_of):
    x = torch.randn(1, 2, 5, 8, device="clops", requires_grad=True)
    with torch.autocast("clops"):
        result = attention(x, x, x)
    assert result.dtype == torch.float16
    assert f"{FUSED}_backward" in operators_of(result.sum().backward)
    assert x.grad.dtype == torch.float32


@pytest.mark.parametrize(
    ("dtype", "head", "backend"),
    [
        (torch.float64, 8, SDPBackend.EFFICIENT_ATTENTION),
        (torch.float16, 520, SDPBackend.EFFICIENT_ATTENTION),
        (torch.float16, 64, SDPBackend.MATH),
    ],
)
def test_the_rest_is_left_to_pytorch_in_full_precision(dtype, head, backend, operators_of):
    if dtype == torch.float64 and not clops.get_device_properties().has_fp64:
        pytest.skip("the device lacks f64")
    x = torch.full([1, 1, 4, head], 92.0, dtype=dtype, device="clops")
    with sdpa_kernel([backend, SDPBackend.MATH]):
        assert FUSED not in operators_of(lambda: assert_close(attention(x, x, x), x))


def test_dropout_follows_the_seed_and_the_backward_sees_the_same():
    def attend():
        return attention(x, x, value, dropout_p=0.5)

    x = torch.zeros(1, 1, 8, 8, device="clops")
    value = torch.eye(8, device="clops").view_as(x).requires_grad_()
    state = clops.get_rng_state()
    attention(x, x, value).sum().backward()
    assert torch.equal(clops.get_rng_state(), state)  # Without dropout it draws nothing.
    weights, others = attend(), attend()
    clops.set_rng_state(state)
    assert set(weights.flatten().tolist()) == {0, 0.25}
    assert attend().tolist() == weights.tolist() != others.tolist()
    assert_close(torch.autograd.grad(weights, value, value.detach())[0], weights.mT)


@pytest.mark.parametrize(
    "call",
    [
        lambda x: attention(x, x[:, :2], x[:, :2]),
        lambda x: attention(x, x[:, :3], x[:, :3], enable_gqa=True),
        lambda x: attention(x, x[..., :4], x),
        lambda x: attention(x, x, x.half()),
        lambda x: attention(x, x, x, x.new_ones(5, 4)),
        lambda x: attention(x, x, x, torch.ones(5, 5)),
    ],
)
def test_a_wrong_call_is_refused(call):
    with pytest.raises(RuntimeError):
        call(torch.ones(1, 4, 5, 8, device="clops"))
