/*
 * tile/product.cl for f32 on matrix units. While one stage is multiplied, the next slice is split
 * into another stage, and the one after it is on its way to the registers. The products of PENDING
 * more stages may still be under way.
 */
#include "tile/loader_terms.cl"

INLINE void multiply_terms(float *sums, local const uchar *stage, slicing a, slicing b) {
  FOR_EACH_TERM_PRODUCT(of_a, of_b, TERMS) {
    multiply_operands(sums, b.size, (operand){stage, 64, a.k_major, of_a * TILE_DEPTH},
                      (operand){stage + A_BYTES, 64, b.k_major, of_b * TILE_DEPTH}, TILE_DEPTH,
                      TERM_PRODUCT_ADDS(of_b, TERMS));
  }
}

INLINE void multiply_factors(float *accumulators, local uchar *stages, factor a, factor b,
                             index_t first, index_t end) {
  reader from_a, from_b;
  open_reader(&from_a, a);
  open_reader(&from_b, b);
  held_slice held_a = {{0}}, held_b = {{0}};
  float of_stage[ACCUMULATORS(TILE_COLUMNS)] = {0};
  float *sums = SUMS_BY_STAGE(TERMS) ? of_stage : accumulators;
  int stage = 0;
  NO_UNROLL
  for (index_t depth = first - 2 * TILE_DEPTH; depth < end; depth += TILE_DEPTH) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (depth >= first)
      multiply_terms(sums, stages + stage * STAGE_BYTES, a.cut, b.cut);
    stage = stage + 1 < STAGES ? stage + 1 : 0;
    if (depth + TILE_DEPTH >= first && depth + TILE_DEPTH < end) {
      land_slice(stages + stage * STAGE_BYTES, held_a, a.cut);
      land_slice(stages + stage * STAGE_BYTES + A_BYTES, held_b, b.cut);
      expose_operands();
    }
    if (depth + 2 * TILE_DEPTH < end) {
      seek_reader(&from_a, a, depth + 2 * TILE_DEPTH, end);
      seek_reader(&from_b, b, depth + 2 * TILE_DEPTH, end);
      fetch_slice(0, held_a, &from_a, a.cut);
      fetch_slice(0, held_b, &from_b, b.cut);
    }
    await_products(sums, b.cut.size, PENDING * TERM_PRODUCTS(TERMS));
    if (SUMS_BY_STAGE(TERMS)) {
      FOR_EACH_ACCUMULATOR(i, TILE_COLUMNS) {
        accumulators[i] += of_stage[i];
      }
    }
  }
  await_products(sums, b.cut.size, 0);
}
