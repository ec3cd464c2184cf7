/* What graphs fuse must compute what the single calls do: random programs, and models' chains. */
#include "case_files.h"
#include "graphs.h"
#include "random_program.h"
#include "tuned_replay.h"

#include <stdio.h>
#include <stdlib.h>

enum { CALLS = 16 };

#define AS_GPU "as_gpu=1,compute_units=2"

/* CLOPS_TEST_PROGRAMS=FIRST-LAST chooses other seeds. */
static void run_programs(const char *tuning, long first, long last) {
  char *chosen = getenv("CLOPS_TEST_PROGRAMS");
  if (chosen) {
    first = strtol(chosen, &chosen, 10);
    last = *chosen == '-' ? strtol(chosen + 1, NULL, 10) : first;
  }
  clops_context *context = tuned_context(tuning);
  int64_t saved = 0;
  for (long seed = first; seed <= last; seed++)
    saved += assert_program_is_right(context, (uint64_t)seed, CALLS);
  printf("Programs %ld to %ld: %lld launches saved\n", first, last, (long long)saved);
  ck_assert(chosen || saved > 0);
  ck_assert_uint_eq(statistics_of(context).bytes_in_use, 0);
  clops_context_release(context);
}

START_TEST(a_random_program_is_right) {
  run_programs(NULL, 1, 1);
}
END_TEST

START_TEST(random_programs_are_right_with_a_gpus_shapes) {
  skip_if_builds_are_slow();
  run_programs(AS_GPU, 2, 9);
}
END_TEST

static void run_chains(const char *tuning, const int64_t sizes[3], clops_dtype half) {
  skip_if_builds_are_slow();
  clops_context *context = tuned_context(tuning);
  for (size_t i = 0; chain_at(i); i++)
    assert_chain_is_right(context, chain_at(i), sizes, half);
  clops_context_release(context);
}

START_TEST(chains_are_right_in_held_rows) {
  run_chains(AS_GPU ",fused_rows_summing_items=1", (const int64_t[]){3, 10, 200}, CLOPS_BF16);
}
END_TEST

START_TEST(chains_are_right_in_streamed_rows) {
  run_chains(AS_GPU ",fused_rows_team=4", (const int64_t[]){2, 6, 202}, CLOPS_F16);
}
END_TEST

SUITE(fused, a_random_program_is_right, random_programs_are_right_with_a_gpus_shapes,
      chains_are_right_in_held_rows, chains_are_right_in_streamed_rows)
