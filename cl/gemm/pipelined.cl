/*
 * Products of f16 or bf16 on matrix units. STAGES stages form a ring in local memory: AHEAD of them
 * are being filled while one is multiplied, and the products of PENDING more may still be under
 * way.
 */
#include "arch/matrix.cl"
#include "gemm/loader.cl"
#include "gemm/table.cl"

INLINE int stage_after(int stage, int count) {
  return stage + count < STAGES ? stage + count : stage + count - STAGES;
}

MATRIX_KERNEL gemm_pipelined(gemm_problem problem, INPUT(T, a), INPUT(T, b),
                             global PARTIAL *partials, OUTPUT(T, out), INPUT(T, bias), float alpha,
                             float beta) {
  local uchar ring[LARGER(STAGES * STAGE_BYTES, sizeof(tile_table))] __attribute__((aligned(1024)));
  tile_place tile = place_tile(&problem, GROUP_ID);
  OPEN_FACTORS(from_a, from_b);
  int filling = 0;
  T own_bias[OWN_HEADINGS];
  fetch_bias(own_bias, bias + bias_offset, &problem, tile);
  float sums[SUMS] = {0};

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
      SEEK_FACTORS(from_a, from_b, depth + AHEAD * TILE_DEPTH);
      load_slice(ring + filling * STAGE_BYTES, held_a, &from_a, A_SLICING);
      load_slice(ring + filling * STAGE_BYTES + A_BYTES, held_b, &from_b, B_SLICING);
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

  if (partials) {
    store_partials(partials, sums, &problem, tile);
    if (HAS_PTX)
      return;
  }
  local tile_table *table = (local tile_table *)ring;
  barrier(CLK_LOCAL_MEM_FENCE);
  write_headings(table, own_bias, beta, &problem, tile);
  barrier(CLK_LOCAL_MEM_FENCE);
  write_sums(table, sums, bias, alpha);
  barrier(CLK_LOCAL_MEM_FENCE);
  NO_UNROLL
  for (int left = 0; left < TILE_COLUMNS && !partials; left += 64)
    store_panel(out + out_offset, table, &problem, tile, left);
}
