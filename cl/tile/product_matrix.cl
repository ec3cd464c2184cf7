/*
 * tile/product.cl on matrix units. STAGES stages take turns: AHEAD of them are being filled while
 * one is multiplied, and the products of PENDING more may still be under way.
 */
#include "tile/loader_matrix.cl"

#if STAGES == 1

/*
 * One stage that is filled AHEAD holds the whole product, so that no offset outlives its copy.
 * Otherwise it serves a kernel that is short of registers: they hold one slice at a time, and none
 * during a product.
 */
INLINE void multiply_factors(float *accumulators, local uchar *stages, factor a, factor b,
                             index_t first, index_t end) {
  reader from_a, from_b;
  open_reader(&from_a, a);
  open_reader(&from_b, b);
  index_t depth = first;
  NO_UNROLL
  do {
    seek_reader(&from_a, a, depth, end);
    seek_reader(&from_b, b, depth, end);
    held_slice held_a;
    HELD_B held_b;
    fetch_slice(stages, held_a, &from_a, a.cut);
    if (!AHEAD)
      land_slice(stages, held_a, a.cut);
    FETCH_B(stages + A_BYTES, held_b, &from_b, b, depth, end);
    if (AHEAD)
      land_slice(stages, held_a, a.cut);
    LAND_B(stages + A_BYTES, held_b, b.cut);
    await_all_copies();
    expose_operands();
    barrier(CLK_LOCAL_MEM_FENCE);
    multiply_stage(accumulators, stages, a.cut, b.cut);
    await_products(accumulators, b.cut.size, 0);
    if (!AHEAD)
      barrier(CLK_LOCAL_MEM_FENCE);
    depth += TILE_DEPTH;
  } while (!AHEAD && depth < end);
}

#else

INLINE int stage_after(int stage, int count) {
  return stage + count < STAGES ? stage + count : stage + count - STAGES;
}

INLINE void multiply_factors(float *accumulators, local uchar *stages, factor a, factor b,
                             index_t first, index_t end) {
  reader from_a, from_b;
  open_reader(&from_a, a);
  open_reader(&from_b, b);
  int filling = 0;
  /* The first turns only fill. One loop for both halves the code, and so the time to build it. */
  NO_UNROLL
  for (index_t depth = first - AHEAD * TILE_DEPTH; depth < end; depth += TILE_DEPTH) {
    local uchar *empty = stages + filling * STAGE_BYTES;
    local uchar *full = stages + stage_after(filling, STAGES - AHEAD) * STAGE_BYTES;
    bool multiplies = depth >= first, fills = depth + AHEAD * TILE_DEPTH < end;
    if (multiplies || !HAS_PTX) { /* PoCL 3 miscompiles barriers that are conditional. */
      await_copies(AHEAD - 1);
      expose_operands();
      barrier(CLK_LOCAL_MEM_FENCE);
      if (TIER == TIER_WGMMA) /* It runs in the background, so it goes first. */
        multiply_stage(accumulators, full, a.cut, b.cut);
    }
    held_slice held_a = {{0}}; /* Else they would live from turn to turn. */
    HELD_B held_b = {{0}};
    if (fills) {
      seek_reader(&from_a, a, depth + AHEAD * TILE_DEPTH, end);
      seek_reader(&from_b, b, depth + AHEAD * TILE_DEPTH, end);
      fetch_slice(empty, held_a, &from_a, a.cut);
      FETCH_B(empty + A_BYTES, held_b, &from_b, b, depth + AHEAD * TILE_DEPTH, end);
    }
    commit_copies();
    if (multiplies && TIER != TIER_WGMMA)
      multiply_stage(accumulators, full, a.cut, b.cut);
    if (fills) {
      land_slice(empty, held_a, a.cut);
      LAND_B(empty + A_BYTES, held_b, b.cut);
    }
    await_products(accumulators, b.cut.size, PENDING);
    filling = stage_after(filling, 1);
  }
  await_products(accumulators, b.cut.size, 0);
}

#endif

#ifdef HELD_COLUMNS /* It is TILE_DEPTH here. */
#include "tile/held.cl"

INLINE void multiply_accumulators(float *accumulators, local uchar *stages, const float *a,
                                  factor b, index_t first, index_t end) {
  reader from_b;
  open_reader(&from_b, b);
  seek_reader(&from_b, b, first, end);
  held_slice held_b;
  fetch_slice(stages + A_BYTES, held_b, &from_b, b.cut);
  held_tile held_a;
  hold_tile(held_a, stages, a);
  land_slice(stages + A_BYTES, held_b, b.cut);
  await_all_copies();
  expose_operands();
  barrier(CLK_LOCAL_MEM_FENCE);
  multiply_held(accumulators, b.cut.size, held_a, stages,
                (operand){stages + A_BYTES, TILE_DEPTH, b.cut.k_major});
  await_products(accumulators, b.cut.size, 0);
}
#endif
