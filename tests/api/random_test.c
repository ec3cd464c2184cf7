/* Random fills: what the seed decides, that draws are independent, and bad probabilities. */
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

/* The second of two rows. Without `words` the draws must all be 1, and else be reported. */
static void assert_draws(float first, float second, const char *words) {
  clops_context *context = test_context();
  clops_tensor weights =
      tensor_holding(context, CLOPS_F32, CLOPS_INTS(2, 2), (float[]){0, 1, first, second});
  for (int64_t samples = 1; samples <= 2; samples++) { /* One sample needs no replacement. */
    clops_tensor out = {0};
    int64_t drawn[4];
    ASSERT_OK(clops_multinomial(context, &weights, samples, true, &out));
    if (words)
      ASSERT_FAILS(clops_synchronize(context), CLOPS_ERROR_INDEX, words);
    ASSERT_OK(clops_tensor_download(&out, drawn, 2 * (size_t)samples * sizeof *drawn));
    for (int64_t i = 0; i < 2 * samples; i++)
      ck_assert(drawn[i] == 1 || (words && i >= samples && drawn[i] == 0));
    clops_tensor_release(&out);
  }
  clops_tensor_release(&weights);
}

START_TEST(multinomial_reports_weights_that_are_no_distribution) {
  assert_draws(1, NAN, "aten.multinomial.default: element 3 of the probabilities is NaN");
  assert_draws(INFINITY, 1, "infinit");
  assert_draws(-1, 2, "element 2 of the probabilities is negative");
  assert_draws(0, 0, "row 1 of the probabilities adds up to 0");
  assert_draws(-0.0F, 1e-30F, NULL);
  assert_draws(1e28F, 3e38F, NULL);
}
END_TEST

START_TEST(bernoulli_reports_what_is_no_probability) {
  static const struct {
    float p;
    const char *words;
  } cases[] = {{NAN, "is NaN"}, {INFINITY, "infinite"}, {-0.5F, "negative"}, {1.5F, "above 1"}};
  clops_context *context = test_context();
  for (size_t i = 0; i < COUNT_OF(cases); i++) {
    clops_tensor p = tensor_holding(context, CLOPS_F32, CLOPS_INTS(3), (float[]){1, cases[i].p, 0});
    clops_tensor coins = counting_tensor(context, CLOPS_INTS(3));
    ASSERT_OK(clops_bernoulli_tensor_(context, &coins, &p));
    ASSERT_FAILS(clops_synchronize(context), CLOPS_ERROR_INDEX, cases[i].words);
    ASSERT_HOLDS(&coins, 1, 0, 0);
    ASSERT_OK(clops_bernoulli(context, &p, &p));
    ASSERT_FAILS(clops_synchronize(context), CLOPS_ERROR_INDEX, "bernoulli.default: element 1");
    clops_tensor_release(&p);
    clops_tensor_release(&coins);
  }
}
END_TEST

SUITE(random, a_seed_gives_the_same_values_in_any_layout, elements_calls_and_seeds_are_unrelated,
      dropout_is_the_same_in_any_layout_and_has_no_pattern,
      multinomial_reports_weights_that_are_no_distribution,
      bernoulli_reports_what_is_no_probability)
