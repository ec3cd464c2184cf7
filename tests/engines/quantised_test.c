/* Each way that quantised weights take to a product. */
#include "tier_replay.h"

#define PRODUCTS TESTDATA "/paths/quantised.tsv"

/* The file begins with two products that suit tiles, and then has two in awkward layouts. */
enum { END_OF_TILED = 2, FIRST_THIN = 4, END_OF_THIN = 9, FIRST_INT_MM = 11 };

START_TEST(portable_tiles_unpack_weights) {
  skip_if_builds_are_slow();
  replay_on_tile(TIER_PORTABLE, PORTABLE_64x64, "gemm_portable_depth=8", PRODUCTS, 0, END_OF_TILED);
  replay_on_tile(TIER_PORTABLE, PORTABLE_128x128, "gemm_splits=2", PRODUCTS, 0, END_OF_TILED);
}
END_TEST

static void replay_tiles(int tier) {
  replay_on_tile(tier, PIPELINED_64x64, "gemm_splits=2", PRODUCTS, 0, END_OF_TILED + 1);
  replay_on_tile(tier, PIPELINED_64x128, "gemm_splits=1", PRODUCTS, 0, END_OF_TILED);
  replay_on_tile(tier, PIPELINED_128x64, "gemm_splits=6", PRODUCTS, 0, 1);
  replay_on_tile(tier, PIPELINED_64x64, "", PRODUCTS, FIRST_INT_MM, SIZE_MAX);
}

START_TEST(emulated_matrix_units_unpack_weights) {
  skip_if_builds_are_slow();
  replay_tiles(TIER_EMULATED);
  replay_on_tile(TIER_EMULATION + TIER_WMMA_RDNA3, PIPELINED_64x64, "", PRODUCTS, 0, 1);
}
END_TEST

START_TEST(nvidias_matrix_units_unpack_weights) {
  replay_tiles(TIER_MMA);
  replay_tiles(TIER_WGMMA);
}
END_TEST

START_TEST(many_rows_meet_weights_that_are_unpacked_in_parts) {
  skip_if_builds_are_slow();
  replay_on_tier(TIER_EMULATED, 64, "gemm_tile=1,gemm_unpack_rows=40,gemm_unpack_bytes=1",
                 "gemm/unpack", PRODUCTS, END_OF_TILED, FIRST_THIN);
}
END_TEST

START_TEST(small_teams_take_many_steps) {
  skip_if_builds_are_slow();
  replay_on_tier(TIER_PORTABLE, 0, "compute_units=1,gemv_items_per_unit=1", "gemv/teams", PRODUCTS,
                 FIRST_THIN, END_OF_THIN);
}
END_TEST

SUITE(quantised, portable_tiles_unpack_weights, emulated_matrix_units_unpack_weights,
      nvidias_matrix_units_unpack_weights, many_rows_meet_weights_that_are_unpacked_in_parts,
      small_teams_take_many_steps)
