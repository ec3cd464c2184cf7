"""CUDA's products with quantised weights, and its packing of int4, which the CPU lacks."""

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


def int4_product(call: Call) -> Results:
    """CUDA takes only bf16, and rounds the weights to it."""
    rows, packed, size, pairs = (call[p.name] for p in call.op._schema.arguments)
    check_groups(rows, size)
    require(packed.dim() == 4 and packed.dtype == torch.int32, "expected packed weights")
    columns, depth, words = 8 * len(packed), rows.shape[1], packed.shape[3]
    require(words in (1, 2, 4) and packed.shape[1:3] == (depth / 32 / words, 32), "bad packing")
    require(pairs.shape == (depth // size, columns, 2) and pairs.dtype == rows.dtype, "bad scales")
    nibbles = packed.unflatten(2, (8, 4))[..., None, None] >> SHIFTS & 15
    levels = nibbles.permute([PACKED_ORDER.index(dim) for dim in range(7)])
    scales, zeros = pairs.double().transpose(0, 1).split(1, 2)
    weights = (levels.reshape(columns, depth // size, size) - 8) * scales + zeros
    return [(rows.double() @ weights.flatten(1).T).to(rows.dtype)]


def int8_product(call: Call) -> Results:
    """CUDA sums in f32, and takes any layout."""
    rows, values, scales = call["self"], call["mat2"], call["scales"]
    check_matrix(rows)
    require(scales.dtype == rows.dtype, "expected scales of the dtype of self")
    require(values.dim() == 2 and values.dtype == torch.int8, "expected a matrix of int8")
    require(scales.shape == values.shape[:1], "expected a scale for each row")
    return [(rows.double() @ values.double().T * scales.double()).to(rows.dtype)]
