/* Random programs must compute as a graph what they do call by call. */
#include "case_files.h"
#include "graphs.h"
#include "random_program.h"
#include "tuned_replay.h"

#include <stdio.h>
#include <stdlib.h>

enum { CALLS = 24 };

/* Runs the seeds of one parity. CLOPS_TEST_PROGRAMS=FIRST-LAST chooses others. */
static void run_programs(const char *tuning, long first, long last) {
  char *chosen = getenv("CLOPS_TEST_PROGRAMS");
  long parity = first % 2;
  if (chosen) {
    first = strtol(chosen, &chosen, 10);
    last = *chosen == '-' ? strtol(chosen + 1, NULL, 10) : first;
    first += first % 2 != parity;
  }
  SKIP_UNLESS(first <= last, "CLOPS_TEST_PROGRAMS names no seed for this test");
  clops_context *context = tuned_context(tuning);
  int64_t saved = 0;
  for (long seed = first; seed <= last; seed += 2)
    saved += assert_program_is_right(context, (uint64_t)seed, CALLS);
  printf("Every other program from %ld to %ld: %lld launches saved\n", first, last,
         (long long)saved);
  ck_assert(chosen || saved > 0);
  ck_assert_uint_eq(statistics_of(context).bytes_in_use, 0);
  clops_context_release(context);
}

START_TEST(even_programs_are_right) {
  run_programs(NULL, 2, 2);
}
END_TEST

START_TEST(odd_programs_are_right_with_a_gpus_shapes) {
  skip_if_builds_are_slow();
  run_programs(GPU_SHAPES, 1, 9);
}
END_TEST

SUITE(random_programs, even_programs_are_right, odd_programs_are_right_with_a_gpus_shapes)
