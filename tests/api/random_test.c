/* Random fills: what the seed decides, and that draws are independent. */
#include "fixtures.h"

#include <math.h>

enum { SIDE = 128, COUNT = SIDE * SIDE };

typedef struct flips {
  float at[COUNT];
} flips;

static void flip_coins(bool transposed, flips *coins) {
  clops_tensor tensor = counting_tensor(test_context(), CLOPS_INTS(SIDE, SIDE));
  if (transposed)
    tensor.stride[0] = 1, tensor.stride[1] = SIDE;
  ASSERT_OK(clops_bernoulli_(test_context(), &tensor, 0.5));
  ASSERT_OK(clops_tensor_download(&tensor, coins->at, sizeof coins->at));
  clops_tensor_release(&tensor);
}

static void flip_from_seed(uint64_t seed, bool transposed, flips *coins) {
  ASSERT_OK(clops_context_seed(test_context(), seed));
  flip_coins(transposed, coins);
}

static int agreements(const flips *a, const flips *b, int lag) {
  int count = 0;
  for (int i = 0; i < COUNT; i++)
    count += a->at[i] == b->at[(i + lag) % COUNT];
  return count;
}

/* Unrelated coins agree half of the time, here within five standard deviations. */
static void assert_unrelated(const flips *a, const flips *b, int first_lag) {
  for (int lag = first_lag; lag <= SIDE; lag++)
    ck_assert_double_eq_tol(agreements(a, b, lag), COUNT / 2.0, 5 * sqrt(COUNT) / 2);
}

START_TEST(a_seed_gives_the_same_values_in_any_layout) {
  static flips first, again;
  flip_from_seed(7, false, &first);
  flip_from_seed(7, true, &again);
  ck_assert_int_eq(agreements(&first, &again, 0), COUNT);
}
END_TEST

START_TEST(elements_calls_and_seeds_are_unrelated) {
  static flips first, next_call, next_seed;
  flip_from_seed(0, false, &first);
  flip_coins(false, &next_call);
  flip_from_seed(1, false, &next_seed);
  assert_unrelated(&first, &first, 1);
  assert_unrelated(&first, &next_call, 0);
  assert_unrelated(&first, &next_seed, 0);
  assert_unrelated(&next_call, &next_seed, 0);
}
END_TEST

/* A row-major input takes the fused kernel, and any other two passes. */
static void drop_from_seed(bool transposed, flips *kept) {
  clops_tensor input = counting_tensor(test_context(), CLOPS_INTS(SIDE, SIDE)), out = {0},
               mask = {0};
  if (transposed)
    input.stride[0] = 1, input.stride[1] = SIDE;
  ASSERT_OK(clops_context_seed(test_context(), 7));
  ASSERT_OK(clops_native_dropout(test_context(), &input, 0.5, clops_bool(true), &out, &mask));
  ASSERT_OK(clops_tensor_download(&out, kept->at, sizeof kept->at));
  for (int i = 0; i < COUNT; i++)
    kept->at[i] = kept->at[i] != 0;
  clops_tensor_release(&input);
  clops_tensor_release(&out);
  clops_tensor_release(&mask);
}

START_TEST(dropout_is_the_same_in_any_layout_and_has_no_pattern) {
  static flips first, again;
  drop_from_seed(false, &first);
  drop_from_seed(true, &again);
  ck_assert_int_eq(agreements(&first, &again, 0), COUNT);
  assert_unrelated(&first, &first, 1);
}
END_TEST

SUITE(random, a_seed_gives_the_same_values_in_any_layout, elements_calls_and_seeds_are_unrelated,
      dropout_is_the_same_in_any_layout_and_has_no_pattern)
