/* The LSTM on matrix units, and the networks that PyTorch runs and the library refuses. */
#include "run_clops.h"
#include "testing.h"
#include "tuned_replay.h"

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

START_TEST(an_unsupported_mode_is_named) {
  expect_refusal("3, 1, 0, 1, False, 0.0, True, False, []", "a mode other than 2 (LSTM) is not");
  expect_refusal("2, 2, 1, 1, False, 0.0, True, False, []", "a proj_size other than 0 is not");
  expect_refusal("2, 1, 0, 2, False, 0.0, True, False, []", "a num_layers other than 1 is not");
  expect_refusal("2, 1, 0, 1, False, 0.5, True, False, []", "a dropout other than 0 is not");
  expect_refusal("2, 1, 0, 1, False, 0.0, True, True, []", "a bidirectional network is not");
  expect_refusal("2, 1, 0, 1, False, 0.0, True, False, [1]", "a packed batch (batch_sizes) is not");
}
END_TEST

START_TEST(matrix_units_keep_the_hidden_state_precise) {
  clops_context *context = tuned_context("gemm_tier=1,gemm_tile=1,skip_proofs=1");
  replay_rows(context, "in pieces", TESTDATA "/paths/recurrent.tsv", 1, 3);
  clops_context_release(context);
}
END_TEST

SUITE(recurrent, an_unsupported_mode_is_named, matrix_units_keep_the_hidden_state_precise)
