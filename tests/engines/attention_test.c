/* Attention's dropout and memory, and each of its tiers. */
#include "fixtures.h"
#include "tier_replay.h"

#include <math.h>
#include <stdio.h>

#define CASES TESTDATA "/paths/attention.tsv"

/* Its first rows are in half precision: a causal one, a plain one, and one with a mask and dropout.
 */
enum { FORWARD = 0, BACKWARD = 3, KINDS = 3 };
/* Its last ones have few queries and many keys. */
enum { INFERENCE = 12 };

enum { SIDE = 64, WEIGHTS = 2 * SIDE * SIDE };

/* Equal scores, and values that pick one weight each. */
static void draw_weights(clops_context *context, float *weights) {
  static float identity[SIDE][SIDE];
  for (int i = 0; i < SIDE; i++)
    identity[i][i] = 1;
  clops_tensor query = {0}, value = {0}, out = {0};
  ASSERT_OK(clops_zeros(context, CLOPS_INTS(1, 2, SIDE, SIDE), CLOPS_F32, &query));
  ASSERT_OK(clops_tensor_create(context, CLOPS_F32, CLOPS_INTS(1, 1, SIDE, SIDE), &value));
  ASSERT_OK(clops_tensor_upload(&value, identity, sizeof identity));
  ASSERT_OK(clops_scaled_dot_product_attention(context, &query, &value, &value, NULL, 0.25, false,
                                               clops_none(), false, &out));
  ASSERT_OK(clops_tensor_download(&out, weights, WEIGHTS * sizeof *weights));
  clops_tensor_release(&query);
  clops_tensor_release(&value);
  clops_tensor_release(&out);
}

/* Within five standard deviations. */
static void assert_share(int count, double expected) {
  ck_assert_double_eq_tol((double)count / WEIGHTS, expected,
                          5 * sqrt(expected * (1 - expected) / WEIGHTS));
}

START_TEST(dropout_is_independent_between_weights_and_calls) {
  static float first[WEIGHTS], second[WEIGHTS];
  draw_weights(test_context(), first);
  draw_weights(test_context(), second);
  const int neighbours[] = {1, SIDE, SIDE * SIDE}; /* The next key, query and head. */
  int dropped = 0, twice = 0, with_neighbour[COUNT_OF(neighbours)] = {0};
  for (int i = 0; i < WEIGHTS; i++) {
    ck_assert(first[i] == 0 || fabs(first[i] * SIDE * 0.75 - 1) < 1e-5);
    dropped += first[i] == 0;
    twice += first[i] == 0 && second[i] == 0;
    for (size_t k = 0; k < COUNT_OF(neighbours); k++)
      with_neighbour[k] += first[i] == 0 && first[(i + neighbours[k]) % WEIGHTS] == 0;
  }
  assert_share(dropped, 0.25);
  assert_share(twice, 0.0625);
  for (size_t k = 0; k < COUNT_OF(neighbours); k++)
    assert_share(with_neighbour[k], 0.0625);
}
END_TEST

enum { OUT, LOGSUMEXP, SEED, OFFSET, GRAD_QUERY, GRAD_KEY, GRAD_VALUE, GRAD_BIAS, RESULTS };

/* Causal. The values are also the gradient of the result. */
static void attend_both_ways(clops_context *context, const clops_tensor *query,
                             const clops_tensor *key, const clops_tensor *value,
                             clops_tensor *made) {
  ASSERT_OK(clops_scaled_dot_product_efficient_attention(
      context, query, key, value, NULL, true, 0, true, clops_none(), &made[OUT], &made[LOGSUMEXP],
      &made[SEED], &made[OFFSET]));
  ASSERT_OK(clops_scaled_dot_product_efficient_attention_backward(
      context, value, query, key, value, NULL, &made[OUT], &made[LOGSUMEXP], &made[SEED],
      &made[OFFSET], 0, CLOPS_INTS(1, 1, 1, 0), true, clops_none(), &made[GRAD_QUERY],
      &made[GRAD_KEY], &made[GRAD_VALUE], &made[GRAD_BIAS]));
}

static void release_all(clops_tensor *tensors, size_t count) {
  for (size_t i = 0; i < count; i++)
    clops_tensor_release(&tensors[i]);
}

START_TEST(neither_pass_stores_its_scores) {
  enum { LENGTH = 1024, SIZE = 8, HEAD_BYTES = sizeof(float[LENGTH][SIZE]) };
  clops_context *context = open_context((clops_context_options){0});
  clops_tensor heads = {0}, made[RESULTS] = {{0}};
  ASSERT_OK(clops_zeros(context, CLOPS_INTS(1, 1, LENGTH, SIZE), CLOPS_F32, &heads));
  attend_both_ways(context, &heads, &heads, &heads, made);
  ck_assert_uint_lt(statistics_of(context).peak_bytes_in_use, (uint64_t)6 * HEAD_BYTES);
  release_all(made, RESULTS);
  clops_tensor_release(&heads);
  clops_context_release(context);
}
END_TEST

/* Both queries give all their weight to the first key. */
static void check_first_key_wins(clops_context *context, float second_key) {
  clops_ints shape = CLOPS_INTS(1, 1, 2, 2);
  clops_tensor given[] = {
      tensor_holding(context, CLOPS_F32, shape, (float[]){31415, 1, 92653, 1}),
      tensor_holding(context, CLOPS_F32, shape, (float[]){27183, 0, second_key, 0}),
      counting_tensor(context, shape)};
  clops_tensor made[RESULTS] = {{0}};
  attend_both_ways(context, &given[0], &given[1], &given[2], made);
  ASSERT_HOLDS(&made[OUT], 0, 1, 0, 1);
  ASSERT_HOLDS(&made[GRAD_VALUE], 2, 4, 0, 0);
  release_all(made, RESULTS);
  release_all(given, COUNT_OF(given));
}

START_TEST(huge_scores_keep_their_weights_on_the_way_back) {
  check_first_key_wins(test_context(), 1);
}
END_TEST

enum { QUERIES = 330, KEYS = 400, HEAD_SIZE = 8 };

static clops_tensor rounded(clops_context *context, clops_dtype dtype, clops_ints shape,
                            const float *values) {
  clops_tensor exact = tensor_holding(context, CLOPS_F32, shape, values), made = {0};
  ASSERT_OK(clops_tensor_create(context, dtype, shape, &made));
  ASSERT_OK(clops_copy_(context, &made, &exact));
  clops_tensor_release(&exact);
  return made;
}

/* A window that slides past the keys, with a hole in it, and then only padding. */
static clops_tensor window_mask(clops_context *context, clops_dtype dtype) {
  static float added[2][QUERIES][KEYS];
  for (int query = 0; query < QUERIES; query++)
    for (int key = 0; key < KEYS; key++) {
      bool is_near =
          key <= 2 * query - 150 && key > 2 * query - 600 && !(query == 300 && key == 70);
      float shown = dtype == CLOPS_B8        ? 1
                    : query == 5 && key == 9 ? 2
                                             : 0,
            hidden = dtype == CLOPS_B8 ? 0 : -INFINITY;
      added[0][query][key] = is_near ? shown : hidden;
      added[1][query][key] = key < 250 ? shown : hidden;
    }
  return rounded(context, dtype, CLOPS_INTS(2, 1, QUERIES, KEYS), &added[0][0][0]);
}

/* Gives all results one after another, and the launches that they took. */
static uint64_t attend_in_window(const char *tuning, clops_dtype dtype, clops_dtype mask_dtype,
                                 float *found) {
  static float noise[2 * 2 * KEYS * HEAD_SIZE];
  for (size_t i = 0; i < COUNT_OF(noise); i++)
    noise[i] = sinf((float)(i * i % 1009));
  clops_context *context = tuned_context(tuning);
  clops_tensor given[] = {rounded(context, dtype, CLOPS_INTS(2, 2, QUERIES, HEAD_SIZE), noise),
                          rounded(context, dtype, CLOPS_INTS(2, 1, KEYS, HEAD_SIZE), noise + 3),
                          window_mask(context, mask_dtype)};
  clops_tensor made[RESULTS] = {{0}};
  uint64_t launches = statistics_of(context).launches;
  ASSERT_OK(clops_scaled_dot_product_efficient_attention(
      context, &given[0], &given[1], &given[1], &given[2], true, 0, false, clops_none(), &made[OUT],
      &made[LOGSUMEXP], &made[SEED], &made[OFFSET]));
  ASSERT_OK(clops_scaled_dot_product_efficient_attention_backward(
      context, &given[0], &given[0], &given[1], &given[1], &given[2], &made[OUT], &made[LOGSUMEXP],
      &made[SEED], &made[OFFSET], 0, CLOPS_INTS(1, 1, 1, 0), false, clops_none(), &made[GRAD_QUERY],
      &made[GRAD_KEY], &made[GRAD_VALUE], &made[GRAD_BIAS]));
  launches = statistics_of(context).launches - launches;
  const int compared[] = {OUT, GRAD_QUERY, GRAD_KEY, GRAD_VALUE};
  for (size_t i = 0; i < COUNT_OF(compared); i++) {
    const clops_tensor *result = &made[compared[i]];
    clops_tensor widened = {0};
    ASSERT_OK(clops_tensor_create(context, CLOPS_F32, (clops_ints){result->shape, 4}, &widened));
    ASSERT_OK(clops_copy_(context, &widened, result));
    ASSERT_OK(
        clops_tensor_download(&widened, found, (size_t)clops_tensor_count(result) * sizeof *found));
    found += clops_tensor_count(result);
    clops_tensor_release(&widened);
  }
  release_all(made, RESULTS);
  release_all(given, COUNT_OF(given));
  clops_context_release(context);
  return launches;
}

/* Hidden tiles add only zeros, so skipping them changes no bit. */
static void check_survey(const char *settings, clops_dtype dtype, clops_dtype mask_dtype) {
  enum { COUNT = 4 * (2 * QUERIES + KEYS) * HEAD_SIZE, SURVEY_LAUNCHES = 3 * 2 };
  static float found[2][COUNT];
  uint64_t launches[2];
  for (int i = 0; i < 2; i++) {
    char tuning[128];
    snprintf(tuning, sizeof tuning, "attention_survey_length=%d,%s", i ? 1 : 9999, settings);
    launches[i] = attend_in_window(tuning, dtype, mask_dtype, found[i]);
  }
  ck_assert_uint_eq(launches[1], launches[0] + SURVEY_LAUNCHES);
  for (int i = 0; i < COUNT; i++)
    if (found[1][i] != found[0][i])
      ck_abort_msg("with %s, element %d is %g, and not %g", settings, i, found[1][i], found[0][i]);
}

START_TEST(a_surveyed_mask_gives_the_same_bits) {
  skip_if_builds_are_slow();
  check_survey("skip_proofs=1,compute_units=2", CLOPS_F16, CLOPS_F16);
  check_survey("as_gpu=1,compute_units=2", CLOPS_F32, CLOPS_B8);
  if (is_full_run())
    check_survey("as_gpu=1,compute_units=2,gemm_tier=1,skip_proofs=1", CLOPS_F16, CLOPS_B8);
}
END_TEST

SUITE(attention, a_surveyed_mask_gives_the_same_bits,
      dropout_is_independent_between_weights_and_calls, neither_pass_stores_its_scores,
      huge_scores_keep_their_weights_on_the_way_back)

START_TEST(an_infinite_key_does_not_meet_the_padding_of_a_tile) {
  skip_if_builds_are_slow();
  clops_context *context = tuned_context("as_gpu=1");
  check_first_key_wins(context, -INFINITY);
  clops_context_release(context);
}
END_TEST

/* One compute unit, so that a persistent group takes several tiles. */
static void check_tier(int tier, bool is_persistent, size_t first_kind, size_t end_kind) {
  skip_if_builds_are_slow();
  const char *settings = is_persistent ? "compute_units=1" : "attention_persistent=0";
  int kib = is_persistent ? 256 : 32;
  replay_on_tier(tier, kib, settings,
                 is_persistent ? "attention/persistent_forward" : "attention/forward", CASES,
                 FORWARD + first_kind, FORWARD + end_kind);
  replay_on_tier(tier, kib, settings,
                 is_persistent ? "attention/persistent_grad_key_value" : "attention/grad_key_value",
                 CASES, BACKWARD + first_kind, BACKWARD + end_kind);
}

START_TEST(the_portable_tier_is_right) {
  check_tier(TIER_PORTABLE, false, 0, KINDS);
}
END_TEST

START_TEST(the_emulated_tier_is_right) {
  check_tier(TIER_EMULATED, false, 1, 2);
  check_tier(TIER_EMULATED, true, 0, KINDS);
}
END_TEST

START_TEST(keys_are_split_among_groups) {
  skip_if_builds_are_slow();
  for (int tier = TIER_PORTABLE; tier <= TIER_EMULATED; tier++)
    for (size_t row = INFERENCE; row < INFERENCE + KINDS; row++)
      replay_on_tier(tier, 256, "compute_units=16", "attention/combine", CASES, row, row + 1);
}
END_TEST

START_TEST(the_tiers_of_amd_and_intel_are_right) {
  for (int tier = TIER_WMMA_RDNA3; tier <= LAST_TIER; tier++)
    check_tier(tier + TIER_EMULATION, false, is_full_run() ? 0 : KINDS - 1, KINDS);
}
END_TEST

START_TEST(mma_sync_is_right) {
  check_tier(TIER_MMA, false, 0, KINDS);
}
END_TEST

START_TEST(wgmma_is_right) {
  check_tier(TIER_WGMMA, false, 0, KINDS);
  check_tier(TIER_WGMMA, true, 0, KINDS);
}
END_TEST

START_TEST(a_tier_passes_its_self_test_before_it_serves) {
  skip_if_builds_are_slow();
  clops_context *context = tuned_context("as_gpu=1,gemm_tier=6,gemm_emulate=1");
  replay_rows(context, "tested", CASES, FORWARD, FORWARD + 1);
  ck_assert_pstr_eq(clops_context_fallback(context, 0), NULL);
  ck_assert_pstr_eq(clops_context_fast_path(context, 0), "emulated MFMA for attention");
  clops_context_release(context);
}
END_TEST

SUITE(attention_tiers, an_infinite_key_does_not_meet_the_padding_of_a_tile,
      the_portable_tier_is_right, the_emulated_tier_is_right, keys_are_split_among_groups,
      the_tiers_of_amd_and_intel_are_right, mma_sync_is_right, wgmma_is_right,
      a_tier_passes_its_self_test_before_it_serves)
