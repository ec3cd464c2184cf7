/* Products of few rows, in each layout and with teams of each size. */
#include "tier_replay.h"

#define PRODUCTS TESTDATA "/gemv.tsv"

START_TEST(teams_of_any_size_are_right) {
  skip_if_builds_are_slow();
  replay_on_tier(TIER_PORTABLE, 0, "compute_units=1,gemv_items_per_unit=1", "gemv/teams", PRODUCTS,
                 0, SIZE_MAX);
  replay_on_tier(TIER_PORTABLE, 0, "compute_units=2,gemv_items_per_unit=16384", "gemv/teams",
                 PRODUCTS, 0, SIZE_MAX);
}
END_TEST

static void replay_fragments(int tier) {
  for (size_t row = 0; row < 4; row++)
    replay_on_tier(tier, 0, "compute_units=1", "gemv/fragments", TESTDATA "/gemv-fragments.tsv",
                   row, row + 1);
}

START_TEST(emulated_fragments_are_right) {
  skip_if_builds_are_slow();
  replay_fragments(TIER_EMULATED);
}
END_TEST

START_TEST(fragments_are_right_with_mma_sync) {
  replay_fragments(TIER_MMA);
}
END_TEST

SUITE(gemv, teams_of_any_size_are_right, emulated_fragments_are_right,
      fragments_are_right_with_mma_sync)
