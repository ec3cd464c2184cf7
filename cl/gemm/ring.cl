/*
 * Summing a tile on matrix units. STAGES stages form a ring in local memory: AHEAD of them are
 * being filled while one is multiplied, and the products of PENDING more may still be under way.
 */
#include "arch/matrix.cl"
#include "gemm/loader.cl"

/* Declares the ring, with room for what takes its place once the tile is summed. */
#define RING(name, successor)                                                                      \
  local uchar name[LARGER(STAGES * STAGE_BYTES, sizeof(successor))] __attribute__((aligned(1024)))

INLINE int stage_after(int stage, int count) {
  return stage + count < STAGES ? stage + count : stage + count - STAGES;
}

/* Adds the tile's products to `sums`. Others may still be reading the ring when this returns. */
INLINE void sum_tile(float *sums, local uchar *ring, factor_reader *from_a, factor_reader *from_b,
                     const gemm_problem *problem, tile_place tile) {
  int filling = 0;
  /* The first turns only fill. One loop for both halves the code, and so the time to build it. */
  NO_UNROLL
  for (index_t depth = tile.depth - AHEAD * TILE_DEPTH; depth < tile.depth_end;
       depth += TILE_DEPTH) {
    bool multiplies = depth >= tile.depth;
    if (multiplies || !HAS_PTX) { /* PoCL 3 miscompiles barriers that are conditional. */
      await_copies(AHEAD - 1);
      expose_stage();
      barrier(CLK_LOCAL_MEM_FENCE);
      if (TIER == TIER_WGMMA) /* It runs in the background, so it goes first. */
        multiply_stage(sums, ring + stage_after(filling, STAGES - AHEAD) * STAGE_BYTES);
    }
    held_slice held_a = {{0}}, held_b = {{0}}; /* Else they would live from turn to turn. */
    bool fills = depth + AHEAD * TILE_DEPTH < tile.depth_end;
    if (fills) {
      seek_factors(from_a, from_b, problem, depth + AHEAD * TILE_DEPTH, tile.depth_end);
      load_slice(ring + filling * STAGE_BYTES, held_a, from_a, A_SLICING);
      load_slice(ring + filling * STAGE_BYTES + A_BYTES, held_b, from_b, B_SLICING);
    }
    commit_copies();
    if (multiplies && TIER != TIER_WGMMA)
      multiply_stage(sums, ring + stage_after(filling, STAGES - AHEAD) * STAGE_BYTES);
    if (fills) {
      land_slice(ring + filling * STAGE_BYTES, held_a, A_SLICING);
      land_slice(ring + filling * STAGE_BYTES + A_BYTES, held_b, B_SLICING);
    }
    await_products(sums, PENDING);
    filling = stage_after(filling, 1);
  }
  await_products(sums, 0);
}
