/* f32 on matrix units, as terms of bf16. */
#include "runtime/queue/state.h"
#include "tier_replay.h"

#include <float.h>
#include <math.h>
#include <stdio.h>

#define TERM_PRODUCTS TESTDATA "/term-products.tsv"

static void replay_terms(int tier, gemm_tile tile, size_t first, size_t end) {
  char settings[96];
  snprintf(settings, sizeof settings,
           "gemm_terms=2,gemm_split_reuse=9999,gemm_direct=0,gemm_strict=1,gemm_tile=%d", tile);
  replay_on_tier(tier, tile == PIPELINED_64x64 ? 32 : 96, settings, "gemm/pipelined", TERM_PRODUCTS,
                 first, end);
}

START_TEST(three_terms_keep_the_tolerance_of_f32) {
  replay_terms(TIER_EMULATED, PIPELINED_64x64, 0, 2);
}
END_TEST

START_TEST(other_tiles_and_tiers_are_right_emulated) {
  skip_if_builds_are_slow();
  replay_terms(TIER_EMULATED, PIPELINED_128x128, 0, 1);
  replay_terms(TIER_MFMA + TIER_EMULATION, PIPELINED_64x64, 0, 1);
  for (int tier = TIER_WMMA_RDNA3; tier <= TIER_XMX16 && is_full_run(); tier++)
    replay_terms(tier + TIER_EMULATION, PIPELINED_64x64, 0, 1);
}
END_TEST

START_TEST(planes_of_terms_are_right_emulated) {
  skip_if_builds_are_slow();
  replay_on_tile(TIER_EMULATED, TMA_64x64, "gemm_terms=2,gemm_split_reuse=0,compute_units=2",
                 TERM_PRODUCTS, 0, 2);
}
END_TEST

START_TEST(every_tile_of_terms_is_right_on_nvidia) {
  replay_terms(TIER_MMA, PIPELINED_64x64, 0, SIZE_MAX);
  for (gemm_tile tile = PIPELINED_64x64; tile <= PIPELINED_128x128; tile++)
    replay_terms(TIER_WGMMA, tile, 0, SIZE_MAX);
}
END_TEST

enum { SIDE = 12 };
static const float hard[SIDE] = {1.9999999F, -1.0078124F, 0.1F,     1.5F,     0,         3e-30F,
                                 -7e29F,     FLT_MAX,     -FLT_MAX, INFINITY, -INFINITY, NAN};

/* The greatest relative error in the table of their products, whose other entries must be IEEE's.
 */
static double worst_error(const char *tuning, clops_precision precision) {
  clops_context *context = tuned_context(tuning);
  ASSERT_OK(clops_context_set_f32_precision(context, precision));
  ck_assert_int_eq(clops_context_f32_precision(context), precision);
  clops_tensor column = {0}, row = {0}, table = {0};
  ASSERT_OK(clops_tensor_create(context, CLOPS_F32, CLOPS_INTS(SIDE, 1), &column));
  ASSERT_OK(clops_tensor_create(context, CLOPS_F32, CLOPS_INTS(1, SIDE), &row));
  ASSERT_OK(clops_tensor_upload(&column, hard, sizeof hard));
  ASSERT_OK(clops_tensor_upload(&row, hard, sizeof hard));
  ASSERT_OK(clops_mm(context, &column, &row, &table));
  float found[SIDE][SIDE];
  ASSERT_OK(clops_tensor_download(&table, found, sizeof found));
  double worst = 0;
  for (int i = 0; i < SIDE; i++)
    for (int j = 0; j < SIDE; j++) {
      float wanted = hard[i] * hard[j];
      if (precision == CLOPS_PRECISION_MEDIUM &&
          (fabsf(hard[i]) == FLT_MAX || fabsf(hard[j]) == FLT_MAX))
        continue; /* It rounds to infinity. */
      if (isnormal(wanted))
        worst =
            fmax(worst, isfinite(found[i][j]) ? fabs(found[i][j] / (double)wanted - 1) : INFINITY);
      else
        ck_assert_msg(isnan(wanted) ? isnan(found[i][j]) : found[i][j] == wanted,
                      "%g times %g gave %g", hard[i], hard[j], found[i][j]);
    }
  ck_assert_pstr_eq(clops_context_fallback(context, 0), NULL);
  clops_tensor_release(&column);
  clops_tensor_release(&row);
  clops_tensor_release(&table);
  clops_context_release(context);
  return worst;
}

/* The lower bounds show that fewer terms were taken. */
static void check_precisions(const char *tuning) {
  ck_assert_double_le(worst_error(tuning, CLOPS_PRECISION_HIGHEST), 0x1p-20);
  double high = worst_error(tuning, CLOPS_PRECISION_HIGH),
         medium = worst_error(tuning, CLOPS_PRECISION_MEDIUM);
  ck_assert_msg(high > 0x1p-20 && high <= 0x1p-13, "high: %g", high);
  ck_assert_msg(medium > 0x1p-13 && medium <= 0x1p-7, "medium: %g", medium);
}

START_TEST(each_precision_keeps_its_bound_and_the_infinities) {
  bool has_own = test_context()->device.info.features &
                 (CLOPS_FEATURE_PTX | CLOPS_FEATURE_XMX | CLOPS_FEATURE_MFMA);
  check_precisions(has_own ? "gemm_terms=2,gemm_tile=1"
                           : "gemm_terms=2,gemm_tile=1,as_gpu=1,gemm_tier=1,skip_proofs=1");
}
END_TEST

START_TEST(an_unknown_precision_is_refused) {
  ck_assert_int_eq(clops_context_set_f32_precision(test_context(), (clops_precision)3),
                   CLOPS_ERROR_ARGUMENT);
  ck_assert_int_eq(clops_context_f32_precision(test_context()), CLOPS_PRECISION_HIGHEST);
}
END_TEST

SUITE(terms, three_terms_keep_the_tolerance_of_f32,
      each_precision_keeps_its_bound_and_the_infinities, an_unknown_precision_is_refused)

SUITE(term_tiles, planes_of_terms_are_right_emulated, other_tiles_and_tiers_are_right_emulated,
      every_tile_of_terms_is_right_on_nvidia)
