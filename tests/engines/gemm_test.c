/* The tiers of the GEMM engine, and how a context comes to use or to drop one. */
#include "engines/gemm/plan.h"
#include "runtime/context.h"
#include "runtime/self_test.h"
#include "tuned_replay.h"

#include <stdio.h>
#include <stdlib.h>

/* The file begins with the half types. */
enum { FIRST_F32_ROW = 7, END_OF_F32_ROWS = 12, FIRST_ODD_BIAS_ROW = 14 };

/* Replays rows `first` to `end` of the products' path cases. */
static void replay_products(clops_context *context, const char *label, size_t first, size_t end) {
  replay_rows(context, label, TESTDATA "/paths/products.tsv", first, end);
}

START_TEST(every_tier_and_tile_is_right) {
  static const struct {
    const char *tuning;
    size_t first, end;
  } runs[] = {
      {"as_gpu=1,compute_units=16,gemm_tier=1,gemm_tile=1,skip_proofs=1", 1, 6},
      {"as_gpu=1,gemm_tier=1,gemm_tile=1,skip_proofs=1", FIRST_ODD_BIAS_ROW, SIZE_MAX},
      {"as_gpu=1,compute_units=1,gemm_tier=1,gemm_tile=5,skip_proofs=1", 0, 1},
      {"as_gpu=1,compute_units=1,gemm_tier=1,gemm_tile=5,gemm_splits=3,skip_proofs=1", 0, 1},
      {"as_gpu=1,gemm_tier=1,gemm_tile=4,skip_proofs=1,gemm_repack_work=0,gemm_repack_reuse=0", 2,
       3},
      {"as_gpu=1,gemm_tier=0,gemm_tile=2", 0, 1}};
  for (size_t i = 0; i < COUNT_OF(runs); i++) {
    clops_context *context = tuned_context(runs[i].tuning);
    replay_products(context, runs[i].tuning, runs[i].first, runs[i].end);
    ck_assert_pstr_eq(clops_context_fallback(context, 0), NULL);
    clops_context_release(context);
  }
}
END_TEST

START_TEST(bulk_copies_stop_at_edges_and_find_their_matrix) {
  bool is_real = test_context()->device.info.features & CLOPS_FEATURE_WGMMA;
  const char *const tunings[][2] = {
      {"as_gpu=1,compute_units=2,gemm_tile=11,gemm_splits=1,gemm_tier=1,skip_proofs=1",
       "compute_units=2,gemm_tile=11,gemm_splits=1"},
      {"as_gpu=1,compute_units=2,gemm_tile=11,gemm_splits=2,gemm_tier=1,skip_proofs=1",
       "compute_units=2,gemm_tile=14,gemm_splits=2"}};
  for (size_t i = 0; i < COUNT_OF(tunings); i++) {
    clops_context *context = tuned_context(tunings[i][is_real]);
    replay_rows(context, tunings[i][is_real], TESTDATA "/bulk-products.tsv", 0, SIZE_MAX);
    ck_assert_pstr_eq(clops_context_fallback(context, 0), NULL);
    clops_context_release(context);
  }
}
END_TEST

START_TEST(old_drivers_get_no_tensor_maps) {
  clops_context *context = tuned_context("as_gpu=1");
  clops_device_info *info = &context->device.info;
  gemm_shape square = {1, 4096, 4096, 4096, CLOPS_F16, 8, 8, .has_plain_lines = true};
  op_call call;
  call_begin(&call, "test", context, CALL_RUN);
  snprintf(info->driver, sizeof info->driver, "550.163.01");
  ck_assert_int_eq(plan_gemm(&call, TIER_WGMMA, square).feed, FEED_STREAM);
  snprintf(info->driver, sizeof info->driver, "555.42.02");
  ck_assert_int_eq(plan_gemm(&call, TIER_WGMMA, square).feed, FEED_BULK);
  clops_context_release(context);
}
END_TEST

START_TEST(direct_products_are_right) {
  clops_context *context = tuned_context("as_gpu=1,gemm_tier=0,gemm_direct=2");
  replay_products(context, "direct", 1, FIRST_F32_ROW - 2);
  replay_products(context, "direct", FIRST_F32_ROW, FIRST_F32_ROW + 3);
  clops_context_release(context);
}
END_TEST

START_TEST(mma_sync_is_right_where_it_is_offered) {
  clops_context *context = tuned_context("gemm_tier=2");
  if (context->device.info.features & CLOPS_FEATURE_PTX) {
    replay_products(context, "with mma.sync", 0, FIRST_F32_ROW);
    ck_assert_pstr_eq(clops_context_fast_path(context, 0), "mma.sync");
  }
  clops_context_release(context);
}
END_TEST

START_TEST(a_tier_that_does_not_build_is_dropped_with_its_reason) {
  clops_context *context = tuned_context("gemm_tier=3");
  uint32_t *features = &context->device.info.features;
  if (!(*features & CLOPS_FEATURE_PTX)) {
    *features |= CLOPS_FEATURE_WGMMA;
    replay_products(context, "with wgmma claimed", 0, 1);
    ck_assert_ptr_nonnull(strstr(clops_context_fallback(context, 0), "wgmma: the kernel"));
    ck_assert_ptr_null(clops_context_fallback(context, 1));
  }
  clops_context_release(context);
}
END_TEST

START_TEST(clblast_is_kept_from_its_faults) {
  clops_context *context = tuned_context("gemm_clblast=2");
  replay_products(context, "through CLBlast", FIRST_F32_ROW, END_OF_F32_ROWS);
  ck_assert(context->used_clblast);
  clops_context_release(context);
}
END_TEST

START_TEST(clblast_serves_only_if_it_wins_its_race) {
  clops_context *context = tuned_context("gemm_clblast=1,gemm_clblast_side=48");
  replay_products(context, "after the race", FIRST_F32_ROW, FIRST_F32_ROW + 1);
  const char *reason = clops_context_fallback(context, 0);
  ck_assert_msg(reason ? strstr(reason, "longer than the portable") != NULL : context->used_clblast,
                "%s", reason);
  clops_context_release(context);
}
END_TEST

static int self_tests;

static clops_status test_with(op_call *test, int status) {
  (void)test;
  self_tests++;
  return FAILURE((clops_status)status, "it disagrees");
}

static bool ask(clops_context *context, const fast_path *path) {
  op_call call;
  call_begin(&call, "test", context, CALL_RUN);
  return passes_self_test(&call, path);
}

START_TEST(a_verdict_is_reached_once_per_tuning_and_kept_on_disk) {
  static const fast_path good = {"good", {"gemm/finish"}, CLOPS_OK, test_with};
  static const fast_path bad = {"bad", {"gemm/finish"}, CLOPS_ERROR_UNSUPPORTED, test_with};
  static const fast_path unlucky = {"unlucky", {"gemm/finish"}, CLOPS_ERROR_DRIVER, test_with};
  static const fast_path starved = {
      "starved", {"gemm/finish"}, CLOPS_ERROR_OUT_OF_MEMORY, test_with};
  char folder[] = BUILD_FOLDER "/verdicts.XXXXXX";
  ck_assert_ptr_nonnull(mkdtemp(folder));
  /* Only the last round finds verdicts that were reached under its own tuning. */
  const char *const tunings[] = {"max_group_size=64", "gemm_clblast_side=48", "", ""};
  for (size_t round = 0; round < COUNT_OF(tunings); round++) {
    clops_context_options options = {
        .size = sizeof options, .cache_dir = folder, .tuning = tunings[round]};
    clops_context *context = NULL;
    ASSERT_OK(clops_context_create(&options, &context));
    self_tests = 0;
    for (int i = 0; i < 2; i++)
      ck_assert(ask(context, &good) && !ask(context, &bad));
    ck_assert_int_eq(self_tests, round < COUNT_OF(tunings) - 1 ? 2 : 0);
    ck_assert_str_eq(clops_context_fallback(context, 0), "bad: it disagrees");
    self_tests = 0;
    ck_assert(!ask(context, &unlucky) && !ask(context, &unlucky));
    ck_assert_int_eq(self_tests, 1);
    self_tests = 0;
    ck_assert(!ask(context, &starved) && !ask(context, &starved));
    ck_assert_int_eq(self_tests, 2);
    clops_context_release(context);
  }
}
END_TEST

SUITE(gemm, every_tier_and_tile_is_right, bulk_copies_stop_at_edges_and_find_their_matrix,
      old_drivers_get_no_tensor_maps, direct_products_are_right,
      mma_sync_is_right_where_it_is_offered, a_tier_that_does_not_build_is_dropped_with_its_reason,
      HAS_CLBLAST ? clblast_is_kept_from_its_faults : NULL,
      HAS_CLBLAST ? clblast_serves_only_if_it_wins_its_race : NULL,
      a_verdict_is_reached_once_per_tuning_and_kept_on_disk)
