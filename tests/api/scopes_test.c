/* Scopes: what they release, what they keep, and how an error sticks. */
#include "fixtures.h"
#include "os/thread.h"

#define ASSERT_IN_USE(context, bytes) ck_assert_uint_eq(statistics_of(context).bytes_in_use, bytes)

START_TEST(a_scope_releases_all_that_was_made_in_it) {
  clops_context *context = open_context((clops_context_options){0});
  clops_scope_begin();
  clops_tensor x = counting_tensor(context, CLOPS_INTS(4)), squares = {0}, rows[100] = {{0}};
  clops_tensor tall = {0}, self = {0};
  clops_mul(context, &x, &x, &squares);
  clops_tensor_create_strided(context, CLOPS_F32, CLOPS_INTS(100, 2), CLOPS_INTS(1, 100), &tall);
  clops_unbind(context, &tall, 0, &(clops_results){rows, COUNT_OF(rows), 0});
  clops_value twice[] = {clops_tensor_value(&squares), clops_tensor_value(&x)};
  clops_call(context, operator_named("aten.mul_.Tensor"), twice, 2, &(clops_results){&self, 1, 0});
  ASSERT_HOLDS(&self, 0, 1, 8, 27);
  ASSERT_OK(clops_scope_end());
  ASSERT_IN_USE(context, 0);
  clops_context_release(context);
}
END_TEST

START_TEST(a_kept_tensor_passes_outwards) {
  clops_context *context = open_context((clops_context_options){0});
  clops_scope_begin();
  clops_scope_begin();
  clops_tensor first = counting_tensor(context, CLOPS_INTS(4)), tail;
  uint64_t bytes_of_one = statistics_of(context).bytes_in_use;
  clops_tensor second = counting_tensor(context, CLOPS_INTS(4));
  counting_tensor(context, CLOPS_INTS(4));
  ASSERT_OK(clops_view_slice(&second, 0, 2, 4, 1, &tail));
  clops_scope_keep(&first);
  clops_scope_keep(&tail);
  clops_scope_keep(&(clops_tensor){0});
  ASSERT_OK(clops_scope_end());
  ASSERT_IN_USE(context, 2 * bytes_of_one);
  clops_scope_keep(&tail);
  ASSERT_OK(clops_scope_end());
  ASSERT_IN_USE(context, bytes_of_one);
  ASSERT_HOLDS(&tail, 2, 3);
  clops_tensor_release(&tail);
  ASSERT_IN_USE(context, 0);
  clops_context_release(context);
}
END_TEST

START_TEST(code_that_releases_its_tensors_works_in_a_scope) {
  clops_context *context = open_context((clops_context_options){0});
  clops_tensor weights = counting_tensor(context, CLOPS_INTS(2, 2)), flat = {0};
  clops_tensor outer = counting_tensor(context, CLOPS_INTS(2, 2)), of_outer = {0};
  uint64_t bytes_of_one = statistics_of(context).bytes_in_use / 2;
  clops_scope_begin();
  run_one_kernel(context);
  ASSERT_IN_USE(context, 2 * bytes_of_one);

  clops_unsafe_view(context, &weights, CLOPS_INTS(4), &flat);
  ASSERT_OK(clops_view_slice(&flat, 0, 1, 3, 1, &flat));
  clops_tensor_release(&flat);
  clops_unsafe_view(context, &outer, CLOPS_INTS(4), &of_outer);
  clops_tensor_release(&outer);
  ASSERT_HOLDS(&of_outer, 0, 1, 2, 3);
  ASSERT_OK(clops_scope_end());
  ASSERT_IN_USE(context, bytes_of_one);
  ASSERT_HOLDS(&weights, 0, 1, 2, 3);
  clops_tensor_release(&weights);
  clops_context_release(context);
}
END_TEST

START_TEST(releasing_a_borrowed_view_does_not_free_its_base) {
  clops_scope_begin();
  clops_tensor weights = counting_tensor(test_context(), CLOPS_INTS(2, 2)), transposed;
  ASSERT_OK(clops_view_transpose(&weights, 0, 1, &transposed));
  clops_tensor_release(&transposed);
  tensor_holding(test_context(), CLOPS_F32, CLOPS_INTS(4), (const float[]){9, 9, 9, 9});
  ASSERT_HOLDS(&weights, 0, 1, 2, 3);
  ASSERT_OK(clops_scope_end());
}
END_TEST

START_TEST(the_first_error_sticks_until_the_outermost_end) {
  clops_context *context = open_context((clops_context_options){0});
  const char *cause = "aten.mul.Tensor: the shapes [2] and [3] do not broadcast";
  clops_tensor two = counting_tensor(context, CLOPS_INTS(2)), out = {0};
  float values[2] = {7, 7};
  clops_scope_begin();
  clops_scope_begin();
  clops_tensor three = counting_tensor(context, CLOPS_INTS(3));
  ASSERT_OK(clops_scope_status());
  ASSERT_REFUSED(clops_mul(context, &two, &three, &out), cause);
  ASSERT_REFUSED(clops_mul(context, &two, &two, &out), cause);
  ASSERT_REFUSED(clops_call(context, NULL, NULL, 0, NULL), cause);
  ASSERT_REFUSED(clops_tensor_create(context, CLOPS_F32, CLOPS_INTS(2), &out), cause);
  ASSERT_REFUSED(clops_tensor_upload(&two, values, sizeof values), cause);
  ASSERT_REFUSED(clops_tensor_download(&two, values, sizeof values), cause);
  ck_assert(out.dtype == CLOPS_NO_DTYPE && values[0] == 7);
  ASSERT_REFUSED(clops_view_select(&two, 0, 5, &out), "outside");
  ASSERT_REFUSED(clops_scope_end(), cause);
  ASSERT_REFUSED(clops_scope_status(), cause);
  ASSERT_REFUSED(clops_scope_end(), cause);
  ck_assert_uint_eq(statistics_of(context).launches, 0);
  ASSERT_OK(clops_scope_status());
  ASSERT_HOLDS(&two, 0, 1);
  clops_tensor_release(&two);
  ASSERT_IN_USE(context, 0);
  clops_context_release(context);
}
END_TEST

static void *create(void *tensor) {
  clops_tensor_create(test_context(), CLOPS_F32, CLOPS_INTS(2), tensor);
  return NULL;
}

START_TEST(a_scope_is_its_threads_own) {
  clops_tensor made = {0};
  os_thread other;
  test_context();
  ASSERT_REFUSED(clops_scope_end(), "no open scope");
  ASSERT_REFUSED(clops_scope_keep(&made), "no open scope");
  clops_scope_begin();
  clops_scope_keep(NULL);
  ck_assert(os_thread_start(&other, create, &made));
  os_thread_join(other);
  ASSERT_REFUSED(clops_scope_end(), "tensor is NULL");
  ck_assert_uint_eq(clops_buffer_size(made.buffer), 8);
  clops_tensor_release(&made);
}
END_TEST

SUITE(scopes, a_scope_releases_all_that_was_made_in_it, a_kept_tensor_passes_outwards,
      code_that_releases_its_tensors_works_in_a_scope,
      releasing_a_borrowed_view_does_not_free_its_base,
      the_first_error_sticks_until_the_outermost_end, a_scope_is_its_threads_own)
