/* A b8 tensor that views other bytes: each but 0 is one true. Case files can hold only 0 and 1. */
#include "fixtures.h"

enum { COUNT = 4099 }; /* Whole vectors, and a rest. */

static clops_tensor bools(bool as_bytes) {
  static const unsigned char pattern[] = {255, 0, 2, 1, 128, 0, 4};
  unsigned char bytes[COUNT];
  for (int i = 0; i < COUNT; i++)
    bytes[i] = as_bytes ? pattern[i % sizeof pattern] : pattern[i % sizeof pattern] != 0;
  clops_tensor tensor;
  ASSERT_OK(clops_tensor_create(test_context(), CLOPS_B8, CLOPS_INTS(COUNT), &tensor));
  ASSERT_OK(clops_tensor_upload(&tensor, bytes, sizeof bytes));
  return tensor;
}

/* The last result of the operator, with `self` before its other arguments. */
static void run_on(const char *name, clops_tensor self, clops_value other, int64_t *bytes) {
  clops_tensor slots[2] = {0};
  clops_results results = {slots, 2, 0};
  clops_value arguments[] = {clops_tensor_value(&self), other};
  ASSERT_OK(
      clops_call(test_context(), operator_named(name), arguments, other.kind ? 2 : 1, &results));
  const clops_tensor *last = &slots[results.count - 1];
  ASSERT_OK(clops_tensor_download(
      last, bytes, (size_t)clops_tensor_count(last) * clops_dtype_size(last->dtype)));
  clops_tensor_release(&slots[0]);
  clops_tensor_release(&slots[1]);
  clops_tensor_release(&self);
}

START_TEST(any_byte_but_0_is_one_true) {
  const struct {
    const char *name;
    clops_value other;
  } calls[] = {{"aten.sum.default", {0}},
               {"aten._to_copy.default", {CLOPS_KIND_DTYPE, {.dtype = CLOPS_F32}}},
               {"aten.cumsum.default", clops_int(0)},
               {"aten.eq.Scalar", clops_bool(true)},
               {"aten.bitwise_xor.Scalar", clops_bool(true)},
               {"aten.any.default", {0}},
               {"aten.max.default", {0}},
               {"aten.nonzero.default", {0}},
               {"aten.sort.stable", {0}}};
  for (size_t i = 0; i < COUNT_OF(calls); i++) {
    int64_t found[COUNT] = {0}, expected[COUNT] = {0};
    run_on(calls[i].name, bools(true), calls[i].other, found);
    run_on(calls[i].name, bools(false), calls[i].other, expected);
    ck_assert_msg(memcmp(found, expected, sizeof found) == 0, "%s sees the bytes", calls[i].name);
  }
}
END_TEST

SUITE(bools, any_byte_but_0_is_one_true)
