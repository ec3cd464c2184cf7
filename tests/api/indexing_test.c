/* What case files cannot reach: dense forms of sparse pairs, aliases, and PyTorch's blind spots. */
#include "fixtures.h"

static clops_tensor indices_of(clops_ints shape, clops_ints elements) {
  clops_tensor tensor;
  ASSERT_OK(clops_tensor_create(test_context(), CLOPS_I64, shape, &tensor));
  ASSERT_OK(clops_tensor_upload(&tensor, elements.data, elements.count * sizeof(int64_t)));
  return tensor;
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
  ASSERT_FAILS(clops_synchronize(context), CLOPS_ERROR_INDEX, "out of range for size 2");
  ASSERT_HOLDS(&whole, 0, 1, 2, 3);
  release_all(&index, &whole, &values);
}
END_TEST

START_TEST(an_embedding_gradient_checks_its_indices) {
  clops_context *context = test_context();
  clops_tensor indices = indices_of(CLOPS_INTS(2), CLOPS_INTS(1, -1)), out = {0};
  clops_tensor grad = counting_tensor(context, CLOPS_INTS(2, 2));
  ASSERT_OK(clops_embedding_dense_backward(context, &grad, &indices, 3, -1, false, &out));
  ASSERT_FAILS(clops_synchronize(context), CLOPS_ERROR_INDEX, "index -1 is out of range");
  release_all(&indices, &grad, &out);
}
END_TEST

START_TEST(falling_offsets_are_an_error) {
  clops_context *context = test_context();
  clops_tensor indices = indices_of(CLOPS_INTS(3), CLOPS_INTS(0, 1, 0));
  clops_tensor offsets = indices_of(CLOPS_INTS(3), CLOPS_INTS(0, 2, 1));
  clops_tensor weight = counting_tensor(context, CLOPS_INTS(2, 2)), out[4] = {0};
  ASSERT_OK(clops_embedding_bag(context, &weight, &indices, &offsets, false, 0, false, NULL, false,
                                -1, &out[0], &out[1], &out[2], &out[3]));
  ASSERT_FAILS(clops_synchronize(context), CLOPS_ERROR_INDEX, "index 2 is out of range");
  release_all(&indices, &offsets, &weight);
  for (size_t i = 0; i < COUNT_OF(out); i++)
    clops_tensor_release(&out[i]);
}
END_TEST

SUITE(indexing, a_sparse_pair_becomes_dense_and_equal_indices_add_up,
      a_bad_index_writes_nothing_and_an_alias_is_refused, an_embedding_gradient_checks_its_indices,
      falling_offsets_are_an_error)
