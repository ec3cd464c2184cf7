/* What case files cannot reach: dense forms of sparse pairs, aliases, and PyTorch's blind spots. */
#include "fixtures.h"

#include <math.h>

static clops_tensor indices_of(clops_ints shape, clops_ints elements) {
  return tensor_holding(test_context(), CLOPS_I64, shape, elements.data);
}

/* A filled slot, in which an element that is not written would show. */
static clops_tensor stale(clops_dtype dtype, clops_ints shape) {
  clops_tensor tensor;
  ASSERT_OK(clops_tensor_create(test_context(), dtype, shape, &tensor));
  ASSERT_OK(clops_fill_(test_context(), &tensor, clops_int(77)));
  return tensor;
}

static void assert_integers(const clops_tensor *tensor, clops_ints expected) {
  int64_t found[8] = {0};
  ck_assert_uint_le(expected.count, COUNT_OF(found));
  ASSERT_OK(clops_tensor_download(tensor, found, expected.count * sizeof *found));
  for (size_t i = 0; i < expected.count; i++)
    ck_assert_int_eq(found[i], expected.data[i]);
}

static void assert_reported(const char *words) {
  ASSERT_FAILS(clops_synchronize(test_context()), CLOPS_ERROR_INDEX, words);
}

static void release_all(clops_tensor *a, clops_tensor *b, clops_tensor *c) {
  clops_tensor_release(a);
  clops_tensor_release(b);
  clops_tensor_release(c);
}

START_TEST(a_sparse_pair_becomes_dense_and_equal_indices_add_up) {
  clops_context *context = test_context();
  clops_tensor indices = indices_of(CLOPS_INTS(1, 3), CLOPS_INTS(2, 0, 2)), dense = {0};
  clops_tensor values = counting_tensor(context, CLOPS_INTS(3, 2));
  ASSERT_REFUSED(clops_sparse_to_dense(context, CLOPS_INTS(3, 4), &indices, &values, &dense),
                 "values");
  ASSERT_OK(clops_sparse_to_dense(context, CLOPS_INTS(3, 2), &indices, &values, &dense));
  ASSERT_HOLDS(&dense, 2, 3, 0, 0, 4, 6);
  clops_tensor_release(&dense);

  indices.shape[0] = 0; /* Without sparse dimensions every entry is the whole tensor. */
  ASSERT_OK(clops_sparse_to_dense(context, CLOPS_INTS(2), &indices, &values, &dense));
  ASSERT_HOLDS(&dense, 6, 9);
  release_all(&indices, &values, &dense);
}
END_TEST

START_TEST(a_bad_index_writes_nothing_and_an_alias_is_refused) {
  clops_context *context = test_context();
  clops_tensor index = indices_of(CLOPS_INTS(2), CLOPS_INTS(2, INT64_MIN));
  clops_tensor whole = counting_tensor(context, CLOPS_INTS(4)), self;
  clops_tensor values = counting_tensor(context, CLOPS_INTS(2));
  ASSERT_OK(clops_view_slice(&whole, 0, 0, 2, 1, &self));
  ASSERT_REFUSED(clops_scatter_add_(context, &self, 0, &index, &self), "overlaps src");
  ASSERT_OK(clops_index_put_(context, &self, (clops_tensors){&index, 1}, &values, false));
  assert_reported("out of range for size 2");
  ASSERT_OK(clops_index_put_(context, &self, (clops_tensors){&index, 1}, &values, true));
  assert_reported("out of range for size 2");
  ASSERT_HOLDS(&whole, 0, 1, 2, 3);
  release_all(&index, &whole, &values);
}
END_TEST

START_TEST(an_embedding_gradient_checks_its_indices) {
  clops_context *context = test_context();
  clops_tensor indices = indices_of(CLOPS_INTS(2), CLOPS_INTS(1, -1)), out = {0};
  clops_tensor grad = counting_tensor(context, CLOPS_INTS(2, 2));
  ASSERT_OK(clops_embedding_dense_backward(context, &grad, &indices, 3, -1, false, &out));
  assert_reported("index -1 is out of range");
  ASSERT_HOLDS(&out, 0, 0, 0, 1, 0, 0);
  release_all(&indices, &grad, &out);
}
END_TEST

START_TEST(a_bad_index_takes_nan_or_zero) {
  clops_context *context = test_context();
  clops_tensor index = indices_of(CLOPS_INTS(3), CLOPS_INTS(1, 3, 0));
  clops_tensor table = counting_tensor(context, CLOPS_INTS(3, 4));
  clops_tensor out = stale(CLOPS_F32, CLOPS_INTS(3, 4)), integers = stale(CLOPS_I64, CLOPS_INTS(3));
  ASSERT_OK(clops_embedding(context, &table, &index, -1, false, false, &out));
  assert_reported("aten.embedding.default: index 3 is out of range for size 3");
  ASSERT_HOLDS(&out, 4, 5, 6, 7, NAN, NAN, NAN, NAN, 0, 1, 2, 3);
  ASSERT_OK(clops_gather(context, &index, 0, &index, false, &integers));
  assert_reported("aten.gather.default: index 3");
  assert_integers(&integers, CLOPS_INTS(3, 0, 1));
  release_all(&index, &table, &out);
  clops_tensor_release(&integers);
}
END_TEST

START_TEST(a_bad_target_has_the_loss_nan_and_no_gradient) {
  clops_context *context = test_context();
  clops_tensor target = indices_of(CLOPS_INTS(3), CLOPS_INTS(1, 2, -100));
  clops_tensor scores = counting_tensor(context, CLOPS_INTS(3, 2));
  clops_tensor losses = {0}, mean = {0}, weight = {0}, grad = stale(CLOPS_F32, CLOPS_INTS(3, 2));
  ASSERT_OK(clops_nll_loss_forward(context, &scores, &target, NULL, 0, -100, &losses, &weight));
  ASSERT_OK(clops_nll_loss_forward(context, &scores, &target, NULL, 1, -100, &mean, &weight));
  assert_reported("index 2 is out of range for size 2");
  ASSERT_HOLDS(&losses, -1, NAN, 0);
  ASSERT_HOLDS(&mean, NAN);
  ASSERT_OK(
      clops_nll_loss_backward(context, &losses, &scores, &target, NULL, 0, -100, &weight, &grad));
  assert_reported("aten.nll_loss_backward.default: index 2");
  ASSERT_HOLDS(&grad, 0, 1, 0, 0, 0, 0);
  release_all(&target, &scores, &grad);
  release_all(&losses, &mean, &weight);
}
END_TEST

/* Three bags of four entries, from a table of two rows. */
static void assert_bags(clops_ints entries, clops_ints starts, int64_t mode, const char *words,
                        const float *expected, clops_ints bags) {
  clops_context *context = test_context();
  clops_tensor indices = indices_of(CLOPS_INTS(4), entries);
  clops_tensor offsets = indices_of(CLOPS_INTS(3), starts);
  clops_tensor weight = counting_tensor(context, CLOPS_INTS(2, 1));
  clops_tensor out = {0}, bag_of = stale(CLOPS_I64, CLOPS_INTS(4)), sizes = {0}, winners = {0};
  ASSERT_OK(clops_embedding_bag(context, &weight, &indices, &offsets, false, mode, false, NULL,
                                false, -1, &out, &bag_of, &sizes, &winners));
  assert_reported(words);
  assert_holds(&out, expected, 3);
  if (bags.count > 0) /* Where bags overlap, either may claim an entry. */
    assert_integers(&bag_of, bags);
  release_all(&indices, &offsets, &weight);
  release_all(&out, &bag_of, &sizes);
  clops_tensor_release(&winners);
}

START_TEST(a_bag_with_a_bad_index_or_offset_is_nan) {
  for (int64_t mode = 0; mode <= 2; mode += 2)
    assert_bags(CLOPS_INTS(1, 9, 1, 0), CLOPS_INTS(0, 1, 3), mode, "index 9 is out of range",
                (float[]){1, NAN, 0}, CLOPS_INTS(0, 1, 1, 2));
  clops_ints ones = CLOPS_INTS(1, 1, 1, 1);
  assert_bags(ones, CLOPS_INTS(1, 2, 3), 0, "bag 0 has bad offsets", (float[]){NAN, 1, 1},
              CLOPS_INTS(0, 0, 1, 2));
  assert_bags(ones, CLOPS_INTS(0, 1, 9), 0, "has bad offsets", (float[]){1, NAN, NAN},
              CLOPS_INTS(0, 0, 0, 0));
  assert_bags(ones, CLOPS_INTS(0, 4, 3), 0, "bag 1 has bad offsets", (float[]){4, NAN, 1},
              CLOPS_NO_INTS);
}
END_TEST

START_TEST(the_weight_of_a_bad_entry_has_the_gradient_nan) {
  clops_context *context = test_context();
  clops_tensor indices = indices_of(CLOPS_INTS(3), CLOPS_INTS(1, 2, 0));
  clops_tensor bag_of = indices_of(CLOPS_INTS(3), CLOPS_INTS(1, 1, -1));
  clops_tensor rows = counting_tensor(context, CLOPS_INTS(2, 2)), out = {0};
  ASSERT_OK(clops_embedding_bag_per_sample_weights_backward(context, &rows, &rows, &indices,
                                                            &indices, &bag_of, 0, -100, &out));
  assert_reported("out of range for size 2");
  ASSERT_HOLDS(&out, 13, NAN, NAN);
  release_all(&indices, &bag_of, &rows);
  clops_tensor_release(&out);
}
END_TEST

START_TEST(a_histogram_over_nan_is_reported_and_counts_nothing) {
  clops_context *context = test_context();
  clops_tensor elements = tensor_holding(context, CLOPS_F32, CLOPS_INTS(3), (float[]){1, NAN, 2});
  clops_tensor counts = stale(CLOPS_F32, CLOPS_INTS(2));
  ASSERT_OK(clops_histc(context, &elements, 2, clops_int(0), clops_int(0), &counts));
  assert_reported("aten.histc.default: the least and the greatest element make no finite range");
  ASSERT_HOLDS(&counts, 0, 0);
  clops_tensor_release(&elements);
  clops_tensor_release(&counts);
}
END_TEST

START_TEST(a_rotation_in_place_leaves_nan_at_a_bad_position) {
  clops_context *context = test_context();
  clops_tensor x = counting_tensor(context, CLOPS_INTS(1, 2, 3));
  clops_tensor angles = tensor_holding(context, CLOPS_F32, CLOPS_INTS(2, 1), (float[]){1, 2});
  clops_tensor positions = indices_of(CLOPS_INTS(1, 2), CLOPS_INTS(-3, 1));
  ASSERT_OK(clops_rotary_embedding(context, &x, &angles, &angles, &positions, false, 1, 2, &x));
  assert_reported("index -3 is out of range for size 2");
  ASSERT_HOLDS(&x, NAN, NAN, 2, -2, 14, 5);
  release_all(&x, &angles, &positions);
}
END_TEST

static uint64_t launches(void) {
  return statistics_of(test_context()).launches;
}

/* A copy of the table would be a launch of its own. */
START_TEST(a_put_in_place_launches_only_the_move) {
  clops_context *context = test_context();
  clops_tensor table = counting_tensor(context, CLOPS_INTS(6)), value;
  clops_tensor values = counting_tensor(context, CLOPS_INTS(2));
  clops_tensor all = indices_of(CLOPS_INTS(5), CLOPS_INTS(1, 0, 3, 2, 5)), index = all;
  ASSERT_OK(clops_view_select(&values, 0, 1, &value));
  uint64_t before = launches();
  index.shape[0] = 2;
  ASSERT_OK(clops_index_copy_(context, &table, 0, &index, &values));
  index.offset = 2;
  ASSERT_OK(clops_scatter_(context, &table, 0, &index, &values));
  ASSERT_OK(clops_index_put_(context, &table, (clops_tensors){&index, 1}, &values, false));
  index.shape[0] = 1, index.offset = 4;
  ASSERT_OK(clops_index_fill_tensor_(context, &table, 0, &index, &value));
  ck_assert_uint_eq(launches() - before, 4);
  ASSERT_HOLDS(&table, 1, 0, 1, 0, 4, 1);
  release_all(&table, &values, &all);
}
END_TEST

SUITE(indexing, a_rotation_in_place_leaves_nan_at_a_bad_position,
      a_histogram_over_nan_is_reported_and_counts_nothing, a_put_in_place_launches_only_the_move,
      a_sparse_pair_becomes_dense_and_equal_indices_add_up,
      a_bad_index_writes_nothing_and_an_alias_is_refused, an_embedding_gradient_checks_its_indices,
      a_bad_index_takes_nan_or_zero, a_bad_target_has_the_loss_nan_and_no_gradient,
      a_bag_with_a_bad_index_or_offset_is_nan, the_weight_of_a_bad_entry_has_the_gradient_nan)
