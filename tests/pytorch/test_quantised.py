"""ATen's products with quantised weights, as torchao calls them."""

import torch
from torch.testing import assert_close


def test_int8_weights():
    x, scales = torch.randn(2, 64), torch.rand(8)
    values = torch.randint(-128, 128, (8, 64), dtype=torch.int8)
    found = torch._weight_int8pack_mm(x.to("clops"), values.to("clops"), scales.to("clops"))
    assert_close(found.cpu(), x @ values.float().T * scales, rtol=1e-5, atol=1e-3)


def test_int4_weights():
    x, pairs = torch.randn(2, 64), torch.rand(2, 8, 2)
    levels = torch.randint(16, (8, 64), dtype=torch.uint8)
    nibbles = (levels[:, ::2] << 4 | levels[:, 1::2]).to("clops")
    packed = torch._convert_weight_to_int4pack(nibbles, 4)
    found = torch._weight_int4pack_mm(x.to("clops"), packed, 32, pairs.to("clops"))
    scales, zeros = pairs.repeat_interleave(32, 0).unbind(2)
    assert_close(found.cpu(), x @ ((levels.T - 8.0) * scales + zeros), rtol=1e-5, atol=1e-4)
