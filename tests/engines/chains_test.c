/* The chains of calls that models make must compute as a graph what they do one by one. */
#include "case_files.h"
#include "graphs.h"
#include "tuned_replay.h"

static void run_chains(const char *tuning, const int64_t sizes[3], clops_dtype half) {
  skip_if_builds_are_slow();
  clops_context *context = tuned_context(tuning);
  for (size_t i = 0; chain_at(i); i++)
    assert_chain_is_right(context, chain_at(i), sizes, half);
  clops_context_release(context);
}

START_TEST(chains_are_right_in_held_rows) {
  run_chains(GPU_SHAPES ",fused_rows_summing_items=1", (const int64_t[]){3, 10, 200}, CLOPS_BF16);
}
END_TEST

START_TEST(chains_are_right_in_streamed_rows) {
  run_chains(GPU_SHAPES ",fused_rows_team=4", (const int64_t[]){2, 6, 202}, CLOPS_F16);
}
END_TEST

static void drop_weights(clops_context *context, const clops_tensor *in, clops_tensor *out) {
  clops_tensor heads = {0};
  clops_view_unsqueeze(&in[0], 0, &heads);
  clops_scaled_dot_product_attention(context, &heads, &heads, &heads, NULL, 0.5, false,
                                     clops_none(), false, &out[0]);
}

/* Its kernel gets the seed inside a struct. */
START_TEST(attention_drops_what_the_single_call_drops) {
  skip_if_builds_are_slow();
  const chain attention = {.name = "attention", .inputs = "h", .calls = drop_weights};
  assert_chain_is_right(test_context(), &attention, (const int64_t[]){2, 9, 16}, CLOPS_F16);
}
END_TEST

SUITE(chains, attention_drops_what_the_single_call_drops, chains_are_right_in_held_rows,
      chains_are_right_in_streamed_rows)
