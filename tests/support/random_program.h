/*
 * Seeded programs of views, in-place calls, broadcasts, casts, reductions and products. Their data
 * are small integers, so most results are exact in any order of sums. The rest carry a slack.
 */
#ifndef TESTS_RANDOM_PROGRAM_H
#define TESTS_RANDOM_PROGRAM_H

#include <clops/clops.h>

/* Fails the test unless a replay gives what the single calls give. Returns the launches saved. */
int64_t assert_program_is_right(clops_context *context, uint64_t seed, int calls);

#endif
