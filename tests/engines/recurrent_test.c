/* A recurrent layer's two passes together, its ways on matrix units, and the networks that are
 * refused. */
#include "case_files.h"
#include "run_clops.h"
#include "testing.h"
#include "tier_replay.h"

#include <math.h>
#include <stdio.h>

/* `settings` are the arguments from `mode` to `batch_sizes`. */
static void expect_refusal(const char *settings, const char *message) {
  char row[400];
  snprintf(row, sizeof row,
           "aten._cudnn_rnn.default\t((T([1, 1, 1], f32, data=[1]), [], 2, None, "
           "T([1, 1, 1], f32, data=[1]), None, %s, None), {})\n",
           settings);
  printed result = run_clops("eval -", row, 1);
  expect_part(result.output, message);
}

START_TEST(an_unsupported_network_is_named) {
  expect_refusal("2, 2, 1, 1, False, 0.0, True, False, []", "a proj_size other than 0 is not");
  expect_refusal("2, 1, 0, 2, False, 0.0, True, False, []", "a num_layers other than 1 is not");
}
END_TEST

START_TEST(matrix_units_keep_states_and_gradients_precise) {
  replay_on_tile(TIER_EMULATED, PIPELINED_64x64, "", TESTDATA "/paths/recurrent.tsv", 1, 4);
}
END_TEST

START_TEST(matrix_units_keep_infinite_weights_and_overflows_from_becoming_nan) {
  replay_on_tile(TIER_EMULATED, PIPELINED_64x64, "", TESTDATA "/paths/recurrent.tsv", 4, 6);
}
END_TEST

START_TEST(matrix_units_take_each_cell_both_ways_through_packed_batches) {
  skip_if_builds_are_slow();
  replay_on_tier(TIER_EMULATED, 32, "gemm_tile=1", "recurrent/fused",
                 TESTDATA "/paths/recurrent.tsv", 6, 11);
}
END_TEST

START_TEST(a_large_step_on_matrix_units_has_a_product_of_its_own) {
  skip_if_builds_are_slow();
  replay_on_tier(TIER_EMULATED, 32, "gemm_tile=1,gemm_splits=2,recurrent_fused_tiles=0",
                 "recurrent/forward", TESTDATA "/paths/recurrent.tsv", 10, 11);
}
END_TEST

enum { STEPS = 3, WIDTH = 2, MOST_VALUES = 4 * WIDTH * WIDTH };

/* Its elements are arbitrary, but for the middle one. */
static clops_tensor small_tensor(clops_ints shape, float middle) {
  float values[MOST_VALUES];
  size_t count = 1;
  for (size_t i = 0; i < shape.count; i++)
    count *= (size_t)shape.data[i];
  for (size_t i = 0; i < count; i++)
    values[i] = i == count / 2 ? middle : cosf((float)(i * i));
  clops_tensor tensor = {0};
  ASSERT_OK(clops_tensor_create(test_context(), CLOPS_F32, shape, &tensor));
  ASSERT_OK(clops_tensor_upload(&tensor, values, count * sizeof *values));
  return tensor;
}

/* The last hidden state times the initial one, and its slope along one hidden weight. */
static float score_at(float weight, float *slope) {
  enum { INPUT, STATE, WEIGHTS, OUTPUT = WEIGHTS + 2, HY, CY, RESERVE, BUFFER, GRADIENTS };
  clops_tensor all[GRADIENTS + 5] = {small_tensor(CLOPS_INTS(STEPS, 1, WIDTH), 1),
                                     small_tensor(CLOPS_INTS(1, 1, WIDTH), 0.5F),
                                     small_tensor(CLOPS_INTS(4 * WIDTH, WIDTH), 1),
                                     small_tensor(CLOPS_INTS(4 * WIDTH, WIDTH), weight)};
  const clops_tensor *state = &all[STATE];
  const clops_tensors weights = {&all[WEIGHTS], 2};
  const clops_ints none = {0};
  clops_results of_weights = {.slots = &all[GRADIENTS + 3], .capacity = 2};
  ASSERT_OK(clops_cudnn_rnn(test_context(), &all[INPUT], weights, 2, NULL, state, state, 2, WIDTH,
                            0, 1, false, 0, true, false, none, NULL, &all[OUTPUT], &all[HY],
                            &all[CY], &all[RESERVE], &all[BUFFER]));
  ASSERT_OK(clops_cudnn_rnn_backward(test_context(), &all[INPUT], weights, 2, &all[BUFFER], state,
                                     state, &all[OUTPUT], NULL, state, NULL, 2, WIDTH, 0, 1, false,
                                     0, true, false, none, NULL, &all[RESERVE],
                                     CLOPS_INTS(1, 1, 1, 1), &all[GRADIENTS], &all[GRADIENTS + 1],
                                     &all[GRADIENTS + 2], &of_weights));
  float first[WIDTH], last[WIDTH], slopes[MOST_VALUES];
  ASSERT_OK(clops_tensor_download(state, first, sizeof first));
  ASSERT_OK(clops_tensor_download(&all[HY], last, sizeof last));
  ASSERT_OK(clops_tensor_download(&of_weights.slots[1], slopes, sizeof slopes));
  for (size_t i = 0; i < COUNT_OF(all); i++)
    clops_tensor_release(&all[i]);
  *slope = slopes[MOST_VALUES / 2];
  return first[0] * last[0] + first[1] * last[1];
}

START_TEST(backward_gives_the_slope_of_forward) {
  const float step = 0.05F;
  float slope = 0, ignored = 0;
  float rise = score_at(step, &ignored) - score_at(-step, &ignored);
  (void)score_at(0, &slope);
  ck_assert_float_gt(fabsf(slope), 1e-3F);
  ck_assert_float_eq_tol(slope, rise / (2 * step), 2e-3F * fabsf(slope));
}
END_TEST

SUITE(recurrent, an_unsupported_network_is_named, matrix_units_keep_states_and_gradients_precise,
      matrix_units_keep_infinite_weights_and_overflows_from_becoming_nan,
      matrix_units_take_each_cell_both_ways_through_packed_batches,
      a_large_step_on_matrix_units_has_a_product_of_its_own, backward_gives_the_slope_of_forward)
