/* Products of f16 or bf16 on matrix units: a group sums one tile, and stores it. */
#include "gemm/ring.cl"
#include "gemm/table.cl"

MATRIX_KERNEL gemm_pipelined(gemm_problem problem, INPUT(T, a), INPUT(T, b),
                             global PARTIAL *partials, OUTPUT(T, out), INPUT(T, bias), float alpha,
                             float beta) {
  RING(ring, tile_table);
  tile_place tile = place_tile(&problem, GROUP_ID);
  OPEN_FACTORS(from_a, from_b);
  T own_bias[OWN_HEADINGS];
  fetch_bias(own_bias, bias + bias_offset, &problem, tile);
  float sums[SUMS] = {0};
  sum_tile(sums, ring, &from_a, &from_b, &problem, tile);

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
