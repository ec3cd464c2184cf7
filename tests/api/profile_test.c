/* Recording kernels and their times. */
#include "fixtures.h"

typedef struct recording {
  size_t count;
  uint64_t last_start_ns;
} recording;

static void expect_in_order(const clops_profile_record *record, void *user) {
  recording *seen = user;
  ck_assert_str_eq(record->op, seen->count++ % 2 ? "aten.mul.Scalar" : "aten.mul.Tensor");
  ck_assert_str_ne(record->kernel, "");
  ck_assert_uint_ge(record->start_ns, seen->last_start_ns);
  ck_assert_uint_ge(record->end_ns, record->start_ns);
  seen->last_start_ns = record->start_ns;
}

START_TEST(records_each_kernel_between_start_and_stop) {
  enum { PAIRS = 100 };
  clops_context *context = open_context((clops_context_options){.flags = CLOPS_CONTEXT_PROFILING});
  clops_tensor numbers = counting_tensor(context, CLOPS_INTS(4));
  run_one_kernel(context);
  ASSERT_OK(clops_profile_start(context));
  for (int i = 0; i < PAIRS; i++) {
    ASSERT_OK(clops_mul(context, &numbers, &numbers, &numbers));
    ASSERT_OK(clops_mul_scalar(context, &numbers, clops_int(0), &numbers));
  }
  recording seen = {0};
  ASSERT_OK(clops_profile_stop(context, expect_in_order, &seen));
  ck_assert_uint_eq(seen.count, 2 * PAIRS);
  ck_assert_uint_gt(seen.last_start_ns, 0);

  run_one_kernel(context);
  ASSERT_OK(clops_profile_start(context));
  ASSERT_OK(clops_profile_stop(context, expect_in_order, &seen));
  ck_assert_uint_eq(seen.count, 2 * PAIRS);
  ASSERT_REFUSED(clops_profile_stop(context, NULL, NULL), "clops_profile_start");
  clops_tensor_release(&numbers);
  clops_context_release(context);
}
END_TEST

START_TEST(needs_a_context_made_for_it) {
  ASSERT_REFUSED(clops_profile_start(test_context()), "CLOPS_CONTEXT_PROFILING");
}
END_TEST

SUITE(profile, records_each_kernel_between_start_and_stop, needs_a_context_made_for_it)
