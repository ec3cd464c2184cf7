/* Plants faults after a right call, and sees that the check finds each. */
#include "case_files.h"

#include <string.h>

#define SMALL "((T([6, 7], f16), T([6, 7], f16)), {})"
#define LARGE "((T([40, 50, 60], f16), T([50, 1], f16)), {})"
#define NARROW_INTEGERS "((T([5000], i8), T([5000], i8)), {})"
#define WIDE_INTEGERS "((T([3], i64, data=[1, 9007199254740992, 3]), 1), {})"
#define PADDED_IN_PLACE "((T([4, 5], f16, stride=(8, 1)), T([4, 5], b8), 2), {})"

/* An element of LARGE that the sample leaves out, and its last one. */
enum { UNSAMPLED = 61234, LAST = 40 * 50 * 60 - 1 };

typedef struct fault {
  const char *op; /* Default: aten.mul.Tensor. */
  const char *args;
  void (*damage)(const clops_tensor *tensor, int64_t place);
  bool hits_argument; /* The first one, and not the result. */
  int64_t place;      /* From the tensor's first element. */
} fault;

static number load(const clops_tensor *tensor, int64_t place) {
  size_t size = clops_dtype_size(tensor->dtype);
  unsigned char bytes[16];
  ASSERT_OK(
      clops_buffer_read(tensor->buffer, (size_t)(tensor->offset + place) * size, bytes, size));
  return number_load(tensor->dtype, bytes);
}

static void store(const clops_tensor *tensor, int64_t place, number value) {
  size_t size = clops_dtype_size(tensor->dtype);
  unsigned char bytes[16];
  number_store(tensor->dtype, bytes, value);
  ASSERT_OK(
      clops_buffer_write(tensor->buffer, (size_t)(tensor->offset + place) * size, bytes, size));
}

/* By a few steps of an f16, or by one of an integer. */
static void nudge(const clops_tensor *tensor, int64_t place) {
  number value = load(tensor, place);
  store(tensor, place,
        value.is_integer ? integer_number(value.integer + 1)
                         : real_number(value.real == 0 ? 1e-6 : value.real * 1.004));
}

static void overwrite(const clops_tensor *tensor, int64_t place) {
  store(tensor, place, integer_number(77));
}

static void make_nan(const clops_tensor *tensor, int64_t place) {
  store(tensor, place, real_number(NAN));
}

static void swap_with_next(const clops_tensor *tensor, int64_t place) {
  number first = load(tensor, place);
  store(tensor, place, load(tensor, place + 1));
  store(tensor, place + 1, first);
}

/* The guard still holds the bytes that the element had before the call. */
static void leave_unwritten(const clops_tensor *tensor, int64_t place) {
  size_t size = clops_dtype_size(tensor->dtype);
  unsigned char poison[16];
  ASSERT_OK(clops_buffer_read(tensor->buffer, 0, poison, size));
  ASSERT_OK(
      clops_buffer_write(tensor->buffer, (size_t)(tensor->offset + place) * size, poison, size));
}

static void plant(const case_call *call, void *user) {
  const fault *planted = user;
  if (planted->damage)
    planted->damage(planted->hits_argument ? call->tensors : call->results.slots, planted->place);
}

static check_outcome check_with(fault planted) {
  const clops_operator *op = NULL;
  case_arguments bound;
  problem why;
  ASSERT_OK(clops_operator_find(planted.op ? planted.op : "aten.mul.Tensor", &op));
  ck_assert(case_arguments_parse(planted.args, &bound, &why));
  ck_assert(case_arguments_bind(&bound, op, &why));
  check_options options = {
      .budget = {.reads = 1000, .values = 500}, .after_call = plant, .user = &planted};
  check_outcome outcome = check_case(test_harness(), op, &bound, &options);
  case_arguments_free(&bound);
  return outcome;
}

static void assert_found(const char *words, fault planted) {
  check_outcome outcome = check_with(planted);
  ck_assert_msg(outcome.verdict == VERDICT_FAIL, "missed: %s", words);
  ck_assert_msg(strstr(outcome.why.text, words), "'%s' lacks '%s'", outcome.why.text, words);
  planted.damage = NULL;
  outcome = check_with(planted);
  ck_assert_msg(outcome.verdict == VERDICT_PASS, "without the fault: %s", outcome.why.text);
}

START_TEST(a_wrong_value_fails) {
  assert_found("element [2, 3]", (fault){.args = SMALL, .damage = nudge, .place = 17});
  assert_found("is nan", (fault){.args = SMALL, .damage = make_nan, .place = 3});
  assert_found("9007199254740993", (fault){.args = WIDE_INTEGERS, .damage = nudge, .place = 1});
}
END_TEST

START_TEST(a_value_at_the_wrong_index_fails) {
  assert_found("element [1, 1]", (fault){.args = SMALL, .damage = swap_with_next, .place = 8});
  assert_found("element [0, 0, 0]", (fault){.args = LARGE, .damage = swap_with_next});
}
END_TEST

START_TEST(a_sample_includes_the_ends) {
  check_outcome outcome = check_with((fault){.args = LARGE});
  ck_assert(!outcome.is_complete);
  ck_assert_uint_gt(outcome.values_compared, 400);
  assert_found("element [0, 0, 0]", (fault){.args = LARGE, .damage = nudge});
  assert_found("element [39, 49, 59]", (fault){.args = LARGE, .damage = nudge, .place = LAST});
}
END_TEST

START_TEST(an_unwritten_element_fails_outside_the_sample_too) {
  assert_found("element [0, 5]", (fault){.args = SMALL, .damage = leave_unwritten, .place = 5});
  assert_found("unwritten", (fault){.args = LARGE, .damage = leave_unwritten, .place = UNSAMPLED});
  /* Among these products, the poison also occurs as a right value. */
  assert_found("unwritten",
               (fault){.args = NARROW_INTEGERS, .damage = leave_unwritten, .place = 2501});
}
END_TEST

START_TEST(a_write_outside_the_result_fails) {
  assert_found("guard", (fault){.args = SMALL, .damage = overwrite, .place = -1});
  assert_found("guard", (fault){.args = SMALL, .damage = overwrite, .place = 42});
  assert_found("guard", (fault){.args = LARGE, .damage = overwrite, .place = LAST + 1000});
  assert_found("gap of self", (fault){"aten.masked_fill_.Scalar", PADDED_IN_PLACE, overwrite,
                                      .hits_argument = true, .place = 13});
}
END_TEST

START_TEST(a_changed_input_fails) {
  fault planted = {.args = LARGE, .damage = nudge, .hits_argument = true, .place = UNSAMPLED};
  assert_found("input self was changed", planted);
  planted.damage = swap_with_next;
  assert_found("input self was changed", planted);
}
END_TEST

SUITE(faults, a_wrong_value_fails, a_value_at_the_wrong_index_fails, a_sample_includes_the_ends,
      an_unwritten_element_fails_outside_the_sample_too, a_write_outside_the_result_fails,
      a_changed_input_fails)
