"""CUDA's products with quantised weights, and its packing of int4, which the CPU lacks."""

from typing import Any

import torch

from .call import Call
from .quantisers import check_groups, check_matrix, require

Results = list[torch.Tensor | None]

# Levels as [n / 8, 8 columns, packs, words, 4 eights, 4 quarters, 2] take this order when packed.
PACKED_ORDER = (0, 2, 1, 5, 3, 6, 4)
SHIFTS = 4 * torch.arange(8, dtype=torch.int32).view(2, 4)


def pack(call: Call) -> Results:
    pairs, tiles = call["self"], call["innerKTiles"]
    require(pairs.dim() == 2 and pairs.dtype == torch.uint8, "expected a matrix of bytes")
    require(tiles in (2, 4, 8) and pairs.shape[1] % (8 * tiles) == 0, "bad innerKTiles")
    blocks, packs = (len(pairs) + 7) // 8, pairs.shape[1] // (8 * tiles)
    pairs = torch.nn.functional.pad(pairs.int(), (0, 0, 0, -len(pairs) % 8))
    levels = torch.stack([pairs >> 4, pairs & 15], 2).reshape(blocks, 8, packs, tiles // 2, 4, 4, 2)
    words = (levels.permute(PACKED_ORDER) << SHIFTS).sum((5, 6)).int()
    return [words.flatten(2, 3).clone(memory_format=torch.contiguous_format)]


def arguments(call: Call) -> list[Any]:
    """Those of ATen's product, and then the bias that the library's linear operators add."""
    given = [call[parameter.name] for parameter in call.op._schema.arguments]
    return given if "linear" in call.name else [*given, None]


def finished(product: torch.Tensor, bias: torch.Tensor | None, dtype: torch.dtype) -> Results:
    require(bias is None or bias.dtype == dtype, "expected a bias of the input's dtype")
    return [(product if bias is None else product.add_(bias)).to(dtype)]


def int4_product(call: Call) -> Results:
    """CUDA takes only bf16, and rounds the weights to it."""
    rows, packed, size, pairs, bias = arguments(call)
    check_groups(rows, size)
    require(packed.dim() == 4 and packed.dtype == torch.int32, "expected packed weights")
    columns, depth, words = 8 * len(packed), rows.shape[1], packed.shape[3]
    require(words in (1, 2, 4) and packed.shape[1:3] == (depth / 32 / words, 32), "bad packing")
    require(pairs.shape == (depth // size, columns, 2) and pairs.dtype == rows.dtype, "bad scales")
    nibbles = packed.unflatten(2, (8, 4))[..., None, None] >> SHIFTS & 15
    levels = nibbles.permute([PACKED_ORDER.index(dim) for dim in range(7)])
    scales, zeros = pairs.double().transpose(0, 1).split(1, 2)
    weights = (levels.reshape(columns, depth // size, size) - 8) * scales + zeros
    return finished(rows.double() @ weights.flatten(1).T, bias, rows.dtype)


def int8_product(call: Call) -> Results:
    """CUDA sums in f32, and takes any layout."""
    rows, values, scales, bias = arguments(call)
    check_matrix(rows)
    require(scales.dtype == rows.dtype, "expected scales of the dtype of self")
    require(values.dim() == 2 and values.dtype == torch.int8, "expected a matrix of int8")
    require(scales.shape == values.shape[:1], "expected a scale for each row")
    return finished(rows.double() @ values.double().T * scales.double(), bias, rows.dtype)
