/* The references' framework: seeded contents, rounding and the tolerance rule. */
#include "case_files.h"
#include "check/inputs.h"

#include <stdlib.h>

enum { COUNT = 4099 };

static host_tensor seeded(clops_dtype dtype) {
  case_tensor from = {.layout = {.dtype = dtype, .rank = 2, .shape = {1, COUNT}, .stride = {0, 1}}};
  host_tensor tensor;
  host_tensor_create(&tensor, &from, 7);
  return tensor;
}

static void assert_same_on_device(host_tensor *tensor) {
  clops_tensor copy = tensor->layout;
  reference_call planned = {.tensors = tensor, .tensor_count = 1};
  case_call call = {.tensors = &copy, .tensor_count = 1};
  problem why;
  ck_assert_msg(place_inputs(test_harness(), &planned, 0, &call, &why), "%s", why.text);
  size_t size = clops_dtype_size(tensor->dtype);
  unsigned char *got = allocate(COUNT, size), *expected = allocate(COUNT, size);
  ASSERT_OK(clops_buffer_read(copy.buffer, 0, got, COUNT * size));
  for (int64_t i = 0; i < COUNT; i++) {
    number value = number_at(tensor, i);
    ck_assert(number_cast(value, tensor->dtype).real == value.real);
    number_store(tensor->dtype, expected + (size_t)i * size, value);
  }
  ck_assert_mem_eq(got, expected, COUNT * size);
  clops_tensor_release(&copy);
  free(got);
  free(expected);
}

START_TEST(the_device_generates_the_hosts_bits) {
  for (clops_dtype dtype = CLOPS_B8; dtype <= CLOPS_C128; dtype++) {
    host_tensor tensor = seeded(dtype);
    assert_same_on_device(&tensor);
    draw_channels(&tensor, 1);
    draw_between(&tensor, -1e-4, 1e-4); /* Subnormal in f16. */
    assert_same_on_device(&tensor);
    draw_ones(&tensor, 0.3);
    assert_same_on_device(&tensor);
  }
}
END_TEST

static int count_between(const host_tensor *tensor, double low, double high) {
  int count = 0;
  for (int64_t i = 0; i < tensor->count; i++)
    count += real_at(tensor, i) >= low && real_at(tensor, i) <= high;
  return count;
}

START_TEST(contents_follow_their_rules) {
  host_tensor floats = seeded(CLOPS_BF16), integers = seeded(CLOPS_I64);
  ck_assert_int_gt(count_between(&floats, -2, -0.01), COUNT / 3);
  ck_assert_int_gt(count_between(&floats, 0, 0), 0);
  draw_nonzero(&floats);
  ck_assert_int_eq(count_between(&floats, 0, 0), 0);
  draw_between(&floats, 0.3, 0.7);
  ck_assert_int_eq(count_between(&floats, 0.3, 0.7), COUNT);
  draw_between(&integers, 3, 6);
  ck_assert_int_eq(count_between(&integers, 3, 5), COUNT);
  ck_assert_int_gt(count_between(&integers, 5, 5), COUNT / 4);
  draw_ones(&integers, 0.1);
  ck_assert_double_eq_tol(count_between(&integers, 1, 1), COUNT * 0.1, 80);

  draw_ascending(&integers, 9000);
  ck_assert_int_eq(integer_at(&integers, 0), 0);
  ck_assert_int_eq(count_between(&integers, 0, 9000), COUNT);
  for (int64_t i = 1; i < COUNT; i++)
    ck_assert_int_ge(integer_at(&integers, i), integer_at(&integers, i - 1));
  draw_distinct(&integers, COUNT + 1);
  for (int value = 0; value <= COUNT; value += 97)
    ck_assert_int_le(count_between(&integers, value, value), 1);
  host_tensor_free(&integers);
}
END_TEST

START_TEST(every_f16_survives_a_load_and_a_store) {
  for (uint32_t pattern = 0; pattern <= UINT16_MAX; pattern++) {
    uint16_t bits = (uint16_t)pattern, again = 0;
    number value = number_load(CLOPS_F16, &bits);
    number_store(CLOPS_F16, &again, value);
    if (again != bits && !isnan(value.real))
      ck_abort_msg("%04x became %04x", bits, again);
  }
  ck_assert(rounded_to(CLOPS_F16, 2049) == 2048 && rounded_to(CLOPS_F16, 2051) == 2052);
  ck_assert(rounded_to(CLOPS_F16, 65519) == 65504 && isinf(rounded_to(CLOPS_F16, 65520)));
  ck_assert(rounded_to(CLOPS_BF16, 257) == 256 && rounded_to(CLOPS_F32, 0.1) == (double)0.1F);
}
END_TEST

static bool accepts(clops_dtype dtype, double got, sum_of_terms sum) {
  expectation expected = {.value = real_number(sum.value),
                          .tolerance = tolerance_of(dtype, sum.value, sum.magnitude, sum.length)};
  problem why;
  return expectation_is_met(&expected, real_number(got), dtype, &NO_EXTENTS, &why);
}

START_TEST(tolerances_are_tight) {
  sum_of_terms one = {1, 1, 1}, long_sum = {1000, 1e6, 1000000};
  ck_assert(accepts(CLOPS_F16, 1.001, one) && !accepts(CLOPS_F16, 1.0025, one));
  ck_assert(accepts(CLOPS_F32, 1 + 1e-6, one) && !accepts(CLOPS_F32, 1 + 3e-6, one));
  ck_assert(accepts(CLOPS_F64, 1 + 2e-15, one) && !accepts(CLOPS_F64, 1 + 1e-14, one));
  ck_assert(accepts(CLOPS_F32, 1001, long_sum) && !accepts(CLOPS_F32, 1003, long_sum));
}
END_TEST

START_TEST(special_values_must_match) {
  ck_assert(accepts(CLOPS_F16, NAN, (sum_of_terms){NAN, NAN, 1}));
  ck_assert(!accepts(CLOPS_F16, INFINITY, (sum_of_terms){NAN, NAN, 1}));
  ck_assert(!accepts(CLOPS_F16, -INFINITY, (sum_of_terms){INFINITY, INFINITY, 1}));
  ck_assert(!accepts(CLOPS_F16, 1, (sum_of_terms){0, INFINITY, 1}));
  ck_assert(accepts(CLOPS_F16, INFINITY, (sum_of_terms){1e6, 1e6, 1}));
  ck_assert(!accepts(CLOPS_F16, 65504, (sum_of_terms){1e6, 1e6, 1}));
  ck_assert(!accepts(CLOPS_F16, -INFINITY, (sum_of_terms){1e6, 1e6, 1}));
  ck_assert(!accepts(CLOPS_F16, INFINITY, (sum_of_terms){60000, 60000, 1}));
}
END_TEST

SUITE(reference, the_device_generates_the_hosts_bits, contents_follow_their_rules,
      every_f16_survives_a_load_and_a_store, tolerances_are_tight, special_values_must_match)
