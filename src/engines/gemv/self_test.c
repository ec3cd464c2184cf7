/* Holding gemv/fragments to the bits of gemv/teams, on numbers whose sums are exact. */
#include "engines/gemv/self_test.h"

#include "engines/gemv/plan.h"
#include "engines/map/map.h"
#include "engines/tile/tier.h"

/* Each has an edge. */
enum { ROWS = 7, COLUMNS = 21, DEPTH = 1064 };

/* Whole numbers from -4 to 3. */
static clops_status make_lines(op_call *test, int64_t count, int seed, clops_tensor *made) {
  clops_tensor counter = layout_contiguous(CLOPS_I32, CLOPS_INTS(1, count, DEPTH));
  TRY(call_temporary(test, layout_contiguous(CLOPS_BF16, shape_of(&counter)), made));
  map job = {.expression = "(int)((uint)(a * (a + (long)b)) * 2654435761U >> 29) - 4",
             .dtype = CLOPS_BF16,
             .inputs = {clops_tensor_value(&counter), clops_float(seed)},
             .counters = INPUT_A};
  return map_run(test, &job, made);
}

static clops_status compare(op_call *test, int tier) {
  gemv job = {.alpha = 1};
  clops_tensor expected, layout = layout_contiguous(CLOPS_BF16, CLOPS_INTS(1, ROWS, COLUMNS));
  TRY(make_lines(test, ROWS, 1, &job.a));
  TRY(make_lines(test, COLUMNS, 12345, &job.b));
  job.b = view_in_order(&job.b, (const int[]){1, 2, 0});
  TRY(call_temporary(test, layout, &expected));
  job.out = expected;
  TRY(gemv_run_on(test, &job, TIER_PORTABLE));
  TRY(call_temporary(test, layout, &job.out));
  TRY(gemv_run_on(test, &job, tier));
  return self_test_require_same(test, &job.out, &expected);
}

static clops_status test_tier(op_call *test, int tier) {
  const device *real = test->device;
  device strained = device_under_test(test);
  test->device = &strained;
  clops_status status = compare(test, tier);
  test->device = real;
  return status;
}

const fast_path *gemv_self_test(int tier) {
  static const fast_path paths[] = {
      TIER_PATH(TIER_EMULATED, "emulated matrix units for few rows", test_tier, "gemv/fragments"),
      TIER_PATH(TIER_MMA, "mma.sync for few rows", test_tier, "gemv/fragments")};
  return &paths[tier];
}
