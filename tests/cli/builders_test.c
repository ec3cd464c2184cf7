/* `clops replay` with an empty cache, which it fills from several processes. */
#include "bad_compiler.h"
#include "scratch.h"
#include "testing.h"

/* Each needs a program of its own. */
#define MUL(dtype) "aten.mul.Tensor\t((T([64], " dtype "), 2), {})\n"
#define CASES MUL("f32") MUL("i32") MUL("i64") MUL("i16")

static printed replay_into(const scratch *cache, const char *compiler) {
  const char *const settings[][2] = {{"CLOPS_CACHE_DIR", cache->paths[0]},
                                     {"CLOPS_NO_CACHE", NULL},
                                     {"CLOPS_THREADS", "2"},
                                     {NULL}};
  return run_clops_spoilt(compiler, settings, "replay -", CASES, 0);
}

START_TEST(all_builds_are_counted_and_a_warm_cache_needs_none) {
  scratch cache = scratch_create();
  printed cold = replay_into(&cache, "none"), warm = replay_into(&cache, "none");
  expect_part(cold.output, "Programs: 4 built in ");
  expect_part(cold.output, " s by 2 processes, ");
  expect_part(warm.output, "Programs: 0 built in 0.0 s, ");
  remove_files(cache.paths[0]);
  scratch_remove(&cache);
}
END_TEST

START_TEST(a_builder_that_dies_costs_no_case) {
  scratch cache = scratch_create();
  printed result = replay_into(&cache, "crash");
  expect_part(result.errors, "a builder dies");
  expect_part(result.output, "Programs: 4 built in ");
  expect_part(result.output, "4 of 4 cases passed");
  remove_files(cache.paths[0]);
  scratch_remove(&cache);
}
END_TEST

SUITE(builders, all_builds_are_counted_and_a_warm_cache_needs_none,
      a_builder_that_dies_costs_no_case)
